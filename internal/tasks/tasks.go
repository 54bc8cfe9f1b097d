// Package tasks keeps background work in the store, as short resumable steps.
// Any number of instances may run a queue at once, and an idle queue costs one
// read however much work waits for later.
package tasks

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"time"

	"github.com/scorerank/scorerank/store"
)

const (
	kind store.Kind = "Task"
	// perRound bounds the work of one Queue.Run.
	perRound = 16
	// failureDelay moves a failing task behind the others.
	failureDelay = 15 * time.Second
)

// Task is one piece of work. Its state S is stored as JSON.
type Task[S any] struct {
	// Name is unique in the queue: putting a task again replaces it.
	Name  string
	Due   time.Time
	State S
	// Done is set by a step to end the task.
	Done bool
}

// Queue holds the tasks of one type. Its name is part of the stored format.
type Queue[S any] struct{ Name string }

func (q Queue[S]) prefix() string { return q.Name + "\x00" }

func (q Queue[S]) key(name string) store.Key { return store.Key{Kind: kind, Name: q.prefix() + name} }

func (q Queue[S]) order(due time.Time) string {
	return string(binary.BigEndian.AppendUint64([]byte(q.prefix()), uint64(due.UnixMicro())^1<<63))
}

func (q Queue[S]) dueBy(now time.Time) store.Range {
	return store.Range{Start: q.prefix(), End: q.order(now.Add(time.Microsecond))}
}

type stored[S any] struct {
	Due   time.Time `json:"due"`
	State S         `json:"state"`
}

// Put schedules a task, or deletes it if it is done.
func (q Queue[S]) Put(tx *store.Tx, task Task[S]) error {
	if task.Done {
		tx.Delete(q.key(task.Name))
		return nil
	}
	value, err := json.Marshal(stored[S]{Due: task.Due.UTC(), State: task.State})
	if err != nil {
		return fmt.Errorf("encoding a %s task: %w", q.Name, err)
	}
	tx.Put(store.Record{Key: q.key(task.Name), Value: value, Order: q.order(task.Due) + task.Name})
	return nil
}

// Get returns a task. One that is not in the queue is done.
func (q Queue[S]) Get(snapshot *store.Snapshot, name string) (Task[S], error) {
	value, err := snapshot.Get(q.key(name))
	if err != nil || value == nil {
		return Task[S]{Name: name, Done: true}, err
	}
	var s stored[S]
	if err := json.Unmarshal(value, &s); err != nil {
		return Task[S]{}, fmt.Errorf("decoding a %s task: %w", q.Name, err)
	}
	return Task[S]{Name: name, Due: s.Due, State: s.State}, nil
}

// Step runs step on a task that is due, and stores what it made of the task,
// in one transaction. It says whether the task is still due.
func (q Queue[S]) Step(ctx context.Context, s *store.Store, name string, now time.Time,
	step func(*store.Tx, *Task[S]) error,
) (more bool, err error) {
	err = s.Transact(ctx, func(tx *store.Tx) error {
		more = false
		task, err := q.Get(tx.Snapshot, name)
		if err != nil || task.Done || task.Due.After(now) {
			return err
		}
		task.Due = now // Long tasks take turns.
		if err := step(tx, &task); err != nil {
			return err
		}
		more = !task.Done && !task.Due.After(now)
		return q.Put(tx, task)
	})
	return more, err
}

// Run takes one Step of each of the first few due tasks, and says whether
// calling it again at once may find more to do.
func (q Queue[S]) Run(ctx context.Context, s *store.Store, now time.Time,
	step func(*store.Tx, *Task[S]) error,
) (more bool, err error) {
	return q.Each(ctx, s, now, func(name string) (bool, error) { return q.Step(ctx, s, name, now, step) })
}

// Each is Run for work that does not fit in one transaction, such as sending a
// message. The work ends or postpones its task itself, and says whether the
// task is still due. A task whose work fails is tried again later. It also ends
// the round, as the next ones might each wait for the same time-out.
func (q Queue[S]) Each(ctx context.Context, s *store.Store, now time.Time,
	work func(name string) (more bool, err error),
) (more bool, err error) {
	var orders []string
	err = s.View(ctx, func(snapshot *store.Snapshot) (err error) {
		orders, err = snapshot.Orders(kind, q.dueBy(now), perRound)
		return err
	})
	more = len(orders) == perRound
	for i, order := range orders {
		name := order[len(q.order(now)):]
		again, workErr := work(name)
		if workErr == nil {
			more = more || again
			continue
		}
		_, postponeErr := q.Step(ctx, s, name, now, func(_ *store.Tx, task *Task[S]) error {
			task.Due = now.Add(failureDelay)
			return nil
		})
		// If the store is failing, another round would too.
		return postponeErr == nil && (more || i+1 < len(orders)), fmt.Errorf("%s task: %w", q.Name, workErr)
	}
	return more, err
}

// Pending returns the number of tasks that are due.
func (q Queue[S]) Pending(snapshot *store.Snapshot, now time.Time) (int64, error) {
	return snapshot.Count(kind, q.dueBy(now))
}

// Visit calls visit with every task of the queue, due or not, until it fails.
func (q Queue[S]) Visit(snapshot *store.Snapshot, visit func(Task[S]) error) error {
	const page = 1000
	for names := store.Prefix(q.prefix()); ; {
		rows, err := snapshot.Match(kind, nil, names, page)
		for _, row := range rows {
			var s stored[S]
			if err := json.Unmarshal(row.Value, &s); err != nil {
				return fmt.Errorf("decoding a %s task: %w", q.Name, err)
			}
			if err := visit(Task[S]{Name: row.Name[len(q.prefix()):], Due: s.Due, State: s.State}); err != nil {
				return err
			}
		}
		if err != nil || len(rows) < page {
			return err
		}
		names = names.After(rows[page-1].Name)
	}
}
