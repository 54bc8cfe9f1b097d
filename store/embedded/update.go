package embedded

import (
	"context"
	"fmt"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/scorerank/scorerank/store"
	"github.com/scorerank/scorerank/store/embedded/internal/kv"
	"github.com/scorerank/scorerank/store/embedded/internal/tokens"
)

// commit is one transaction's way to the disk.
type commit struct {
	number uint64
	done   chan struct{}
	err    error // Set before done is closed.
}

// Update runs decide while no other transaction runs, and returns once its
// writes, and all that it could have read, are synced.
func (d *Driver) Update(ctx context.Context, _ store.UpdateOptions, decide func(store.Reader) ([]store.Write, error)) error {
	return d.update(ctx, func(tx *transaction) ([]store.Write, error) { return decide(tx) })
}

// change commits changes to Pebble's rows that alter no record.
func (d *Driver) change(ctx context.Context, change func(*transaction) error) error {
	return d.update(ctx, func(tx *transaction) ([]store.Write, error) { return nil, change(tx) })
}

func (d *Driver) update(ctx context.Context, decide func(*transaction) ([]store.Write, error)) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := d.enter(); err != nil {
		return err
	}
	defer d.running.Done()
	stalled := d.disk.Stalled()
	select {
	case d.writeLock <- struct{}{}:
	case <-stalled:
		return d.disk.ErrFull()
	case <-ctx.Done():
		return ctx.Err()
	}
	c, err := d.runLocked(ctx, decide)
	if err != nil {
		return err
	}
	select {
	case <-c.done:
		return c.err
	case <-stalled:
		return d.disk.ErrFull()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// enter counts a transaction as running.
func (d *Driver) enter() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.closed {
		return errClosed
	}
	if d.refusal == nil {
		d.running.Add(1)
	}
	return d.refusal
}

// runLocked runs the transaction and returns the commit to wait for. It gives up
// the write lock, or hands it to that commit.
func (d *Driver) runLocked(ctx context.Context, decide func(*transaction) ([]store.Write, error)) (*commit, error) {
	handedOver := false
	defer func() {
		if !handedOver {
			<-d.writeLock
		}
	}()
	tx := &transaction{reader: reader{Reader: kv.Reader{Context: ctx, Source: d.db}, cache: d.cache, pacer: d.pacer, number: d.last.number}}
	defer tx.Close()
	tx.changes = &d.changes
	tx.changes.Reset()
	tx.index = tokens.NewWriter(&tx.Reader, tx.changes, d.sizes)
	writes, err := decide(tx)
	if err != nil || len(writes) == 0 && tx.changes.Empty() && !tx.index.Changed() {
		return d.last, err
	}
	staged, err := tx.stage(writes)
	if err != nil {
		return nil, err
	}
	if err := d.disk.CheckSpace(tx.frees || staged.added <= 0); err != nil {
		return nil, err
	}
	batch, err := tx.changes.Batch(d.db)
	if err != nil {
		return nil, err
	}
	d.janitor.deleted.Add(staged.deletedBytes)
	if tx.shred {
		d.janitor.asked.Store(true)
	}
	c := &commit{number: d.last.number + 1, done: make(chan struct{})}
	d.last, handedOver = c, true
	d.cache.Write(c.number, staged.writes, staged.heads)
	d.pacer.Wrote(batch.Len(), time.Now())
	d.running.Add(1)
	// Pebble blocks for as long as the disk is full, and the caller must not.
	go d.apply(c, batch)
	return c, nil
}

// apply makes a batch visible to the next transaction, which may then run while
// this one waits for the disk.
func (d *Driver) apply(c *commit, batch *pebble.Batch) {
	defer d.running.Done()
	defer close(c.done)
	if err := d.db.ApplyNoSyncWait(batch, pebble.Sync); err != nil {
		c.err = d.refuse(err)
		<-d.writeLock
		return
	}
	v := newVersion(d.db, c.number)
	<-d.writeLock
	if err := batch.SyncWait(); err != nil {
		c.err = d.refuse(err)
		v.release()
		return
	}
	d.publish(v)
	_ = batch.Close() // It only recycles the batch.
}

// refuse ends all writing, as what the disk holds is no longer known.
func (d *Driver) refuse(cause error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.refusal = fmt.Errorf("%w: a commit failed; check the disk and restart: %w", store.ErrUnavailable, cause)
	return d.refusal
}

// publish shows a synced version to new Views. The log is synced in order, so a
// newer version that got here first covers this one.
func (d *Driver) publish(v *version) {
	d.mu.Lock()
	if v.number > d.synced.number {
		v, d.synced = d.synced, v
	}
	d.mu.Unlock()
	v.release()
}
