package pipeline

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/scorerank/scorerank/api"
	"github.com/scorerank/scorerank/events"
	"github.com/scorerank/scorerank/pipeline/internal/message"
)

func TestLettersAreListedOldestFirst(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		var want, got []string
		for i := range 5 {
			want = append(want, fmt.Sprint("p", i))
			w.deliver(w.message(score("1", "nowhere", want[i], 1)))
			w.clock.advance(8 * 24 * time.Hour)
		}
		for cursor := ""; ; {
			page, err := w.Letters.ListOldest(w.ctx, cursor, 2)
			w.must(err)
			for _, l := range page.Letters {
				got = append(got, l.Player)
			}
			if cursor = page.Next; cursor == "" {
				break
			}
			_, err = w.Letters.List(w.ctx, cursor, 2)
			wantError(t, err, api.ErrInvalid)
		}
		equal(t, "those that have not expired", got, want[2:])
	})
}

func TestALateLetterStaysAndIsNotLag(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		event := score("1", "daily", "a", 5)
		event.Time = noon.AddDate(0, 0, -3)
		w.deliver(w.message(event))
		w.board("daily", api.BoardConfig{Periods: []string{"daily"}})
		w.clock.advance(48 * time.Hour)
		result, err := w.RetryLetter(w.ctx, w.letters()[0].ID)
		w.must(err)
		equal(t, "the outcome", result.Outcome, events.Late)
		wantText(t, w.letters()[0].Reason, "backfill")
		status, err := w.Status(w.ctx)
		w.must(err)
		equal(t, "lag", status.LagSeconds, 0)

		results, err := w.Submit(w.ctx, []events.Event{event}, SubmitOptions{Backfill: true})
		w.must(err)
		equal(t, "the backfill that the reason advises", results[0].Outcome, events.Applied)
		_, err = w.RetryLetter(w.ctx, w.letters()[0].ID)
		w.must(err)
		equal(t, "letters once it counts", w.letters(), nil)
	})
}

func TestADamagedLetterHoldsUpNoOther(t *testing.T) {
	eachWorld(t, func(t *testing.T, w *world) {
		w.deliver(Message{ID: "0"})
		mend := w.damage(message.LetterKind)
		var senders sync.WaitGroup
		for i := range 10 {
			senders.Go(func() { _ = w.Deliver(w.ctx, Message{ID: fmt.Sprint(i)}) })
		}
		senders.Wait()
		mend()
		equal(t, "letters", len(w.letters()), 10)
	})
}
