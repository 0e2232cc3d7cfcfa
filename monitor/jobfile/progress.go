package jobfile

import (
	"io"
	"sync/atomic"
	"time"
)

// Progress tells other goroutines whether a spool still answers. Its zero value is ready.
type Progress struct {
	since atomic.Pointer[time.Time] // nil while nothing is asked of the spool
}

// step marks the start of a request to the spool, and rest the end of the last.
func (p *Progress) step() { p.since.Store(new(time.Now())) }
func (p *Progress) rest() { p.since.Store(nil) }

// Silence returns for how long an answer has been awaited.
func (p *Progress) Silence() time.Duration {
	if since := p.since.Load(); since != nil {
		return time.Since(*since)
	}
	return 0
}

type stepWriter struct {
	io.Writer
	progress *Progress
}

func (w stepWriter) Write(data []byte) (int, error) {
	w.progress.step()
	return w.Writer.Write(data)
}
