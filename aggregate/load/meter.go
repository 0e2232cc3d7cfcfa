package load

import (
	"io"
	"os"
)

// Progress follows a load, in units of its own. Its methods are called from
// several goroutines.
type Progress interface {
	Start(total int64)
	Advance(done int64)
	Stop()
}

// meter measures a few files by their bytes, and many by their number, which
// spares asking for the size of each. A nil meter does nothing.
type meter struct {
	Progress
	byBytes bool
}

func (l Loader) startMeter(files []string) *meter {
	const few = 64
	if l.Progress == nil {
		return nil
	}
	m, total := &meter{l.Progress, len(files) <= few}, int64(len(files))
	if m.byBytes {
		total = 0
		for _, file := range files {
			if info, err := os.Stat(file); err == nil {
				total += info.Size()
			}
		}
	}
	m.Start(total)
	return m
}

func (m *meter) watch(in io.Reader) io.Reader {
	if m == nil || !m.byBytes {
		return in
	}
	return io.TeeReader(in, m)
}

func (m *meter) Write(data []byte) (int, error) {
	m.Advance(int64(len(data)))
	return len(data), nil
}

func (m *meter) fileDone() {
	if m != nil && !m.byBytes {
		m.Advance(1)
	}
}

func (m *meter) stop() {
	if m != nil {
		m.Stop()
	}
}
