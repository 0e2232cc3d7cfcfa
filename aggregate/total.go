package aggregate

import (
	"gomon/aggregate/internal/units"
	"gomon/monitor/prof"
)

// WaitTime is nanoseconds of waiting, summed over ranks. Those of a large job overflow a Duration.
type WaitTime float64

// Seconds returns the time in seconds.
func (w WaitTime) Seconds() float64 { return float64(w) / 1e9 }

func (w WaitTime) String() string { return units.Time(float64(w)) }

// Amount is what a matrix holds for one pair of ranks: traffic or waiting.
type Amount struct {
	prof.Volume
	Waited WaitTime
}

// Add adds other to the amount.
func (a *Amount) Add(other Amount) {
	a.Volume.Add(other.Volume)
	a.Waited += other.Waited
}

// Total returns the amount as a sum of one pair.
func (a Amount) Total() Total { return Total{CountOf(a.Bytes), CountOf(a.Msgs), a.Waited} }

// Total is an amount summed over many pairs.
type Total struct {
	Bytes  Count    `json:"bytes"`
	Msgs   Count    `json:"msgs"`
	Waited WaitTime `json:"-"`
}

// IsZero reports whether there was no traffic and no waiting.
func (t Total) IsZero() bool { return t == Total{} }

// Add adds other to t.
func (t *Total) Add(other Total) {
	t.Bytes, t.Msgs, t.Waited = t.Bytes.Plus(other.Bytes), t.Msgs.Plus(other.Msgs), t.Waited+other.Waited
}

// TotalOf returns v, so many times.
func TotalOf(v prof.Volume, times int) (t Total) {
	t.Include(v, times)
	return t
}

// Include adds v to the total, so many times.
func (t *Total) Include(v prof.Volume, times int) {
	t.Bytes.add(v.Bytes, times)
	t.Msgs.add(v.Msgs, times)
}

// Beyond returns by how much each part of t exceeds that of other.
func (t Total) Beyond(other Total) Total {
	return Total{t.Bytes.Beyond(other.Bytes), t.Msgs.Beyond(other.Msgs), max(0, t.Waited-other.Waited)}
}

// ByKind holds a total for each kind of traffic.
type ByKind [prof.NumKinds]Total

// Sum adds up some of the kinds.
func (b ByKind) Sum(kinds prof.Kinds) (sum Total) {
	for kind := range prof.NumKinds {
		if kinds.Has(kind) {
			sum.Add(b[kind])
		}
	}
	return sum
}
