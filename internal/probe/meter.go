package probe

import (
	"slices"
	"sync"
	"time"

	"gomon/monitor/prof"
)

// keptMarks allows for phases that a rank's threads and the keeper end at once.
const keptMarks = 8

// Meter measures one rank, phase by phase. A nil Meter measures nothing.
type Meter struct {
	pid int

	mu     sync.Mutex
	marks  []mark  // the run's start if that was seen, and the latest starts of phases
	frozen Reading // if not nil, it stands for every later reading
}

// Reading holds a value of each probe at one moment, or nil where the probe failed.
type Reading []*uint64

type mark struct {
	at int64 // in µs since 1970, as profiles have it
	Reading
}

// NewMeter returns nil for the pid 0 of a rank in another namespace.
func NewMeter(pid int) *Meter {
	if pid == 0 {
		return nil
	}
	return &Meter{pid: pid}
}

// Read asks each probe.
func (m *Meter) Read() Reading {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.frozen != nil {
		return m.frozen
	}
	reading := make(Reading, len(probes))
	for i, p := range probes {
		if value, err := p.Read(m.pid); err == nil {
			reading[i] = &value
		}
	}
	return reading
}

// Freeze stops the readings where they are, or lets them go on. A rank's time in MPI_Finalize is no part of its run.
func (m *Meter) Freeze(frozen bool) {
	if m == nil {
		return
	}
	var reading Reading
	if frozen {
		reading = m.Read()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.frozen = reading
}

// Mark keeps a reading as that of the start of a phase or the run. It returns the first that was given for that time.
func (m *Meter) Mark(at time.Time, reading Reading) Reading {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if first := m.find(at); first != nil {
		return first
	}
	if m.marks = append(m.marks, mark{at.UnixMicro(), reading}); len(m.marks) > keptMarks {
		m.marks = slices.Delete(m.marks, 1, 2)
	}
	return reading
}

func (m *Meter) find(at time.Time) Reading {
	if i := slices.IndexFunc(m.marks, func(k mark) bool { return k.at == at.UnixMicro() }); i >= 0 {
		return m.marks[i].Reading
	}
	return nil
}

// Measure gives a profile its measurements, from a reading at its end. It gets none
// if its start has no mark, as when this keeper has taken the place of one that died.
func (m *Meter) Measure(p *prof.Profile, end Reading) {
	if m == nil {
		return
	}
	if p.Phase.Index != 0 {
		end = m.Mark(p.Phase.End, end)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for i, from := range m.find(p.Phase.Begin) {
		if from == nil || end[i] == nil {
			continue
		}
		value := max(*from, *end[i])
		if probes[i].Rule == prof.Sum {
			value -= *from
		}
		p.Measurements = append(p.Measurements, prof.Measurement{Measure: &probes[i].Measure, Value: value})
	}
}
