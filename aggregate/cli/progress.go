package cli

import (
	"io"
	"time"

	"github.com/jedib0t/go-pretty/v6/progress"
)

// patience is how long work may take before it gets a progress bar.
const patience = 500 * time.Millisecond

// bar is a progress bar on a terminal.
type bar struct {
	out     io.Writer
	tracker *progress.Tracker
	writer  progress.Writer
	timer   *time.Timer
	ended   chan struct{}
}

func (b *bar) Start(total int64) {
	b.tracker, b.ended = &progress.Tracker{Message: "Reading", Total: total, RemoveOnCompletion: true}, make(chan struct{})
	b.writer = progress.NewWriter()
	b.writer.SetOutputWriter(b.out)
	b.writer.SetAutoStop(true)
	b.writer.SetTrackerPosition(progress.PositionRight)
	b.writer.SetUpdateFrequency(patience / 5)
	b.writer.Style().Visibility.Value = false
	b.writer.Style().Options.TimeInProgressPrecision = time.Second
	b.writer.AppendTracker(b.tracker)
	b.timer = time.AfterFunc(patience, func() {
		b.writer.Render()
		close(b.ended)
	})
}

func (b *bar) Advance(done int64) { b.tracker.Increment(done) }

func (b *bar) Stop() {
	b.tracker.MarkAsDone()
	if !b.timer.Stop() {
		<-b.ended
	}
}
