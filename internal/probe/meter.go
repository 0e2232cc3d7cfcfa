package probe

import (
	"math"
	"slices"
	"sync"
	"time"

	"gomon/monitor/prof"
)

const (
	// keptMarks allows for phases that a rank's threads and the keeper end at once.
	keptMarks = 8

	// A phase is measured if the drift at its ends is below the larger of these.
	maxDrift      = float64(20 * time.Millisecond)
	maxDriftShare = 0.02 // of its CPU time
)

// Meter measures one rank, phase by phase. Its zero value measures nothing.
type Meter struct {
	PID int // 0 for a rank in another namespace
	// MissedFinalize reports whether the rank has failed to announce the start or end of an MPI_Finalize.
	MissedFinalize func() bool

	mu      sync.Mutex
	marks   []reading // at the run's start if that was seen, and at the latest ends of phases
	frozen  *reading  // while the rank is in MPI_Finalize, which is no part of its run
	leftOut []float64 // each probe's growth in those calls
}

type reading struct {
	at     int64     // in µs since 1970, as profiles have it
	values []float64 // NaN where unknown
	cpu    float64
	// drift is the CPU time that the rank used after the moment that the reading stands for:
	// its other threads run on while it waits for the keeper.
	drift float64
}

// read takes the rank's own reading of its CPU time at the moment, or 0 if that is now.
func (m *Meter) read(ownCPU time.Duration) reading {
	if m.leftOut == nil {
		m.leftOut = make([]float64, len(probes))
	}
	isKnown := m.PID != 0 && !m.MissedFinalize()
	if isKnown && m.frozen != nil {
		return *m.frozen
	}
	ask := func(read func(int) (uint64, error)) float64 {
		if isKnown {
			if value, err := read(m.PID); err == nil {
				return float64(value)
			}
		}
		return math.NaN()
	}
	var r reading
	for i, p := range probes {
		r.values = append(r.values, ask(p.Read)-m.leftOut[i])
	}
	if r.cpu = ask(cpuTime); ownCPU != 0 {
		r.drift = r.cpu - float64(ownCPU)
	}
	return r
}

// SetFinalizing stops the measures where they are, or lets them go on from there.
func (m *Meter) SetFinalizing(finalizing bool, ownCPU time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	before := m.frozen
	m.frozen = nil
	now := m.read(ownCPU)
	if finalizing {
		m.frozen = &now
		return
	}
	for i, p := range probes {
		if before == nil || before.drift+now.drift > maxDrift {
			m.leftOut[i] = math.NaN()
		} else if p.Rule == prof.Sum {
			m.leftOut[i] += now.values[i] - before.values[i]
		}
	}
}

// Mark reads the measures for the start of the run or the end of a phase.
func (m *Meter) Mark(at time.Time, ownCPU time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.read(ownCPU)
	r.at = at.UnixMicro()
	if m.marks = append(m.marks, r); len(m.marks) > keptMarks {
		m.marks = slices.Delete(m.marks, 1, 2)
	}
}

func (m *Meter) find(at time.Time) reading {
	if i := slices.IndexFunc(m.marks, func(r reading) bool { return r.at == at.UnixMicro() }); i >= 0 {
		return m.marks[i]
	}
	return reading{}
}

// Measure gives a profile its measurements: a phase between its marks, and the whole run until now.
// A mark is missing if this keeper has taken the place of one that died.
func (m *Meter) Measure(p *prof.Profile) {
	m.mu.Lock()
	defer m.mu.Unlock()
	from, to := m.find(p.Phase.Begin), m.find(p.Phase.End)
	if p.Phase.Index == 0 {
		to = m.read(0)
	}
	if from.values == nil || from.drift+to.drift > max(maxDrift, maxDriftShare*(to.cpu-from.cpu)) {
		return
	}
	for i, end := range to.values {
		value := max(from.values[i], end)
		if probes[i].Rule == prof.Sum {
			value -= from.values[i]
		}
		if !math.IsNaN(value) {
			p.Measurements = append(p.Measurements, prof.Measurement{Measure: &probes[i].Measure, Value: uint64(value)})
		}
	}
}
