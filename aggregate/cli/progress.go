package cli

import (
	"time"

	"github.com/jedib0t/go-pretty/v6/progress"
)

// patience is how long work may take before it gets a progress bar.
const patience = 500 * time.Millisecond

// showProgress draws a progress bar on standard error, which is a terminal.
func (a *App) showProgress(total int64) (advance func(done int64), stop func()) {
	tracker := &progress.Tracker{Message: "Reading", Total: total, RemoveOnCompletion: true}
	writer := progress.NewWriter()
	writer.SetOutputWriter(a.Stderr)
	writer.SetAutoStop(true)
	writer.SetTrackerPosition(progress.PositionRight)
	writer.SetUpdateFrequency(patience / 5)
	writer.Style().Visibility.Value = false
	writer.Style().Options.TimeInProgressPrecision = time.Second
	writer.AppendTracker(tracker)
	ended := make(chan struct{})
	timer := time.AfterFunc(patience, func() {
		writer.Render()
		close(ended)
	})
	return tracker.Increment, func() {
		tracker.MarkAsDone()
		if !timer.Stop() {
			<-ended
		}
	}
}
