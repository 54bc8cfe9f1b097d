package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/scorerank/scorerank/cmd/scorerank/internal/terminal"
)

// quietSpell is how long a job runs between lines of progress in a log.
const quietSpell = 10 * time.Second

// progress is a bar on a terminal, and an occasional line anywhere else.
type progress struct {
	unit     string
	bar      *progressbar.ProgressBar
	lastLine time.Time
}

func newProgress(unit string) *progress {
	p := &progress{unit: unit, lastLine: time.Now()}
	if terminal.Is(os.Stderr) {
		p.bar = progressbar.NewOptions64(-1,
			progressbar.OptionSetWriter(os.Stderr), progressbar.OptionSetItsString(unit), progressbar.OptionShowCount(),
			progressbar.OptionShowIts(), progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionSetWidth(24),
			progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionSetPredictTime(true))
	}
	return p
}

// set takes a total of 0 if it is not known. A failure to draw stops no work.
func (p *progress) set(done, total int64) {
	switch {
	case p.bar != nil:
		if total > 0 && total != p.bar.GetMax64() {
			p.bar.Reset() // What was counted before the total was known must not skew the rate.
			p.bar.ChangeMax64(total)
		}
		_ = p.bar.Set64(done)
	case time.Since(p.lastLine) < quietSpell:
	case total > 0:
		p.lastLine = time.Now()
		note("%d of %d %s", done, total, p.unit)
	default:
		p.lastLine = time.Now()
		note("%d %s", done, p.unit)
	}
}

// clear takes the bar off the screen until the next call of set.
func (p *progress) clear() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
