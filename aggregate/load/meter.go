package load

import "os"

// Progress starts to show a load of total units. Several goroutines call advance, and then one calls stop.
type Progress func(total int64) (advance func(done int64), stop func())

// meter measures a few files by their bytes, and many by their number, which
// spares asking for the size of each.
type meter struct {
	countBytes, countFiles func(int64)
	stop                   func()
}

func (l Loader) startMeter(files []string) *meter {
	const few = 64
	m := &meter{func(int64) {}, func(int64) {}, func() {}}
	switch {
	case l.Progress == nil:
	case len(files) > few:
		m.countFiles, m.stop = l.Progress(int64(len(files)))
	default:
		var total int64
		for _, file := range files {
			if info, err := os.Stat(file); err == nil {
				total += info.Size()
			}
		}
		m.countBytes, m.stop = l.Progress(total)
	}
	return m
}

func (m *meter) Write(data []byte) (int, error) {
	m.countBytes(int64(len(data)))
	return len(data), nil
}
