package rebuild

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/internal/jobs"
	"github.com/scorerank/scorerank/leaderboard/internal/catalog"
	"github.com/scorerank/scorerank/leaderboard/internal/record"
	"github.com/scorerank/scorerank/leaderboard/internal/rules"
	"github.com/scorerank/scorerank/store"
)

const (
	// marksPerStep is the number of marked players that a step works out again. Each takes three queries, while batches wait.
	marksPerStep = 100
	// marksAtSwitch is the most that the switch takes in. Each lane may have marked a batch just before.
	marksAtSwitch = 2000
	// reachStride is how far the scan's reach moves at a time. On a shared store, each move makes the batches in flight start again.
	reachStride = 8
)

// step is one transaction of a rebuild's job.
type step struct {
	*Rebuilder
	tx      *store.Tx
	job     *jobs.Job[record.Rebuilding]
	rebuild *catalog.Rebuild
	changes []*change
	drafted *draft
}

// Worker returns the worker that carries rebuilds through.
func (r *Rebuilder) Worker() jobs.Worker {
	return record.Rebuilds.WorkerFunc(r.Tables.Store, r.Tables.Now, r.stepAndYield)
}

// Step takes one step of the rebuild under a name.
func (r *Rebuilder) Step(ctx context.Context, name string) error {
	var s *step
	drafted := r.draft(ctx, name)
	_, err := record.Rebuilds.Step(ctx, r.Tables.Store, name, r.Tables.Now(), func(tx *store.Tx, job *jobs.Job[record.Rebuilding]) error {
		s = &step{Rebuilder: r, tx: tx, job: job, drafted: drafted}
		return s.run()
	})
	for i := 0; err == nil && s != nil && i < len(s.changes); i++ {
		s.changes[i].committed(ctx)
	}
	return err
}

func (s *step) begin(b *rules.Board) *change {
	s.changes = append(s.changes, s.newChange(b))
	return s.changes[len(s.changes)-1]
}

// boardsOf returns the names that the boards of a rebuild may have.
func boardsOf(name string) store.Range {
	if rules.IsTemplate(name) {
		return catalog.NamesUnder(name)
	}
	return store.Range{Start: name, End: name + "\x00"}
}

// run works on the round's next board, or tries the switch after the last. One more round may follow the switch.
func (s *step) run() (err error) {
	name, state := s.job.Name, &s.job.State
	s.rebuild, err = s.Tables.Rebuilding(s.tx.Snapshot, name)
	if errors.Is(err, api.ErrNotFound) || err == nil && s.rebuild.Done {
		s.job.Done = true
		return nil
	} else if err != nil {
		return err
	}
	s.rebuild.Records, s.rebuild.Seconds = state.Records, 0
	switched := !s.rebuild.Begun
	board, err := catalog.Next(s.tx.Snapshot, boardsOf(name).After(state.Finished))
	switch {
	case err != nil:
		return err
	case board == "" && switched:
		s.job.Done = true
		return s.rebuild.End(s.tx)
	case board == "":
		*state = record.Rebuilding{Began: state.Began, Records: state.Records}
		return s.trySwitch()
	}
	b, err := s.Tables.Get(s.tx.Snapshot, board)
	finished := true
	switch {
	case errors.Is(err, catalog.ErrUnreadable):
		err = nil // It has a config of its own.
	case err != nil || board != name && b.Template != name:
	case switched:
		finished, err = s.tell(b)
	case b.Next == nil:
	case b.Next.Scanned == nil:
		finished, err = s.scan(s.begin(b))
		if finished && err == nil { // Its marks get steps of their own, and do not pile up for the switch.
			var marks []store.Row
			marks, err = s.marks(s.changes[0], 1)
			finished = len(marks) == 0
		}
	default:
		finished, _, err = s.catchUp(s.begin(b), marksPerStep)
	}
	if finished {
		*state = record.Rebuilding{Finished: board, Began: state.Began, Records: state.Records}
	}
	if err == nil {
		_, err = s.refuse()
	}
	return err
}

// refuse ends the rebuild if the step has met what the kept events cannot give.
func (s *step) refuse() (refused bool, _ error) {
	for _, c := range s.changes {
		if refusal := c.misfits.refusal(c.old.Name, atLeast); refusal != nil {
			s.job.Done, s.changes = true, nil
			return true, s.rebuild.Abandon(s.tx, refusal.Error())
		}
	}
	return false, nil
}

// scan works out the next players of a board, and says whether they were the last.
func (s *step) scan(c *change) (over bool, err error) {
	state, snapshot := &s.job.State, s.tx.Snapshot
	if state.Board != c.next.Incarnation {
		f, err := c.checkFinals(snapshot)
		*state = record.Rebuilding{Finished: state.Finished, Began: state.Began, Records: state.Records, Board: c.next.Incarnation, Finals: f.hash}
		if err != nil {
			return false, err
		}
	}
	p, err := s.takePage(c)
	if err != nil {
		return false, err
	}
	players, next := p.players, p.after
	state.Pages++
	done, err := c.write(s.tx, 0, p.outcomes)
	for i := 0; i < done && !state.Entries; i++ {
		state.Records += int64(len(players[i].Receipts))
		state.After = []byte(players[i].Hash.Receipts(c.old.Incarnation).End)
		state.Total = extrapolate(state.Records, players[i].Hash)
	}
	if err != nil {
		return false, err
	}
	reached := *c.old.Next
	if state.Entries || next == "" {
		reached.Reach = math.MaxUint8
	} else {
		first, last := int(players[0].Hash[0]), int(players[len(players)-1].Hash[0])
		reached.Reach = byte(min(last+2*(last-first)+1, math.MaxUint8)) | (reachStride - 1) // Past the next page, so that it can be drafted.
	}
	over = done == len(players) && c.advance(state, next)
	if over {
		reached.Scanned = state.Finals
	} else if reached.Reach <= c.old.Next.Reach {
		return false, nil
	}
	saved := *c.old
	saved.Next = &reached
	return over, errors.Join(c.checkSegments(snapshot), s.rebuild.Save(s.tx, []*rules.Board{&saved}))
}

// marks returns the first marks of a successor.
func (s *step) marks(c *change, limit int) ([]store.Row, error) {
	return s.tx.Match(record.KindJournal, nil, store.Prefix(record.StalePrefix(c.next.Incarnation)), limit)
}

// catchUp works out up to most of a board's marked players. It says whether none is left, and how many it met.
func (s *step) catchUp(c *change, most int) (all bool, met int, err error) {
	rows, err := s.marks(c, most+1)
	if err != nil || len(rows) == 0 || most == 0 {
		return len(rows) == 0, 0, err
	}
	hashes := make([]record.PlayerHash, min(most, len(rows)))
	for i := range hashes {
		hashes[i] = record.OrderOwner(rows[i].Name)
	}
	all, err = c.redo(s.tx, 0, hashes)
	return all && len(rows) <= most, len(hashes), err
}

// trySwitch switches if every board is ready. Otherwise it leaves the rest to another round.
func (s *step) trySwitch() error {
	boards, err := s.rebuild.Boards()
	if err != nil {
		return err
	}
	var unscanned []*rules.Board
	for _, b := range boards {
		if b.Next == nil || b.Next.Scanned == nil {
			unscanned = append(unscanned, b)
		} else {
			s.begin(b)
		}
	}
	all := make([]finals, len(s.changes))
	err = s.tx.Each(len(all), func(i int, snapshot *store.Snapshot) (err error) {
		all[i], err = s.changes[i].checkFinals(snapshot)
		return errors.Join(err, s.changes[i].checkSegments(snapshot))
	})
	if err != nil {
		return err
	} else if refused, err := s.refuse(); refused {
		return err
	}
	for i, c := range s.changes {
		if all[i].due {
			s.job.Due = s.job.Due.Add(time.Second)
			return nil
		} else if !bytes.Equal(all[i].hash, c.old.Next.Scanned) { // A period has become final, under the old config.
			c.old.Next = &rules.Successor{Incarnation: c.next.Incarnation}
			unscanned = append(unscanned, c.old)
			if c.combined() { // No scan would find all that the sources have put in that period.
				err = s.rebuild.Discard(s.tx, unscanned)
			}
		}
	}
	if len(unscanned) > 0 {
		return errors.Join(err, s.rebuild.Save(s.tx, unscanned))
	}
	if done, err := s.awaitFills(s.job.Name); err != nil || !done {
		return err
	}
	if ready, err := s.takeLastMarks(); err != nil || !ready {
		return err
	}
	for i, c := range s.changes {
		if err := errors.Join(c.carryPeriods(s.tx, all[i].periods), s.Journal.Retire(s.tx, c.old)); err != nil {
			return err
		}
	}
	s.job.Done = !slices.ContainsFunc(s.changes, (*change).tells)
	s.rebuild.Done, s.rebuild.Total = s.job.Done, s.rebuild.Records
	return s.rebuild.Switch(s.tx, boards)
}

// takeLastMarks says whether the successors will show all that the old boards do, once the transaction commits.
func (s *step) takeLastMarks() (ready bool, err error) {
	left, spent := marksAtSwitch, 0
	for _, c := range s.changes {
		// What a dead writer has left in the journal must be applied before the switch makes periods final.
		if done, err := s.Journal.Step(s.tx, c.next); err != nil || !done {
			return false, err
		}
		c.spent = spent
		all, met, err := s.catchUp(c, left)
		if err != nil || !all || c.movedFinal { // Its teams could not follow once it is final.
			return false, err
		}
		left, spent = left-met, c.spent
	}
	refused, err := s.refuse()
	return !refused, err
}
