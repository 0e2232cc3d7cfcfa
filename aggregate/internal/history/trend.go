package history

import (
	"math/big"
	"slices"
	"time"

	"gomon/aggregate"
	"gomon/monitor/prof"
)

// Point is one run in a trend. Its volume is nil where that traffic is unknown.
type Point struct {
	Name  string            `json:"name"`
	Tags  map[string]string `json:"tags"`
	Start time.Time         `json:"start,omitzero"`
	Ranks int               `json:"ranks"`
	Flags []string          `json:"flags"`
	Volume
	Seconds float64 `json:"-"`              // the run's duration
	Time    *Time   `json:"time,omitempty"` // nil if unknown
	// Waited is in seconds. It is given for the metric wait, where known.
	Waited *float64 `json:"wait_seconds,omitempty"`
	Value  float64  `json:"-"` // the metric
	// Change is the metric against the last known one; nil without one, or after zero.
	Change *float64 `json:"change_percent"`

	Measures []aggregate.MeasureSum `json:"measures,omitempty"`
}

// Trend follows the sum of some kinds, or a view, over the entries.
func Trend(entries []Entry, traffic []string, metric aggregate.Metric) []Point {
	points := make([]Point, len(entries))
	var before *big.Rat
	for i, e := range entries {
		volume, known := e.Sum(traffic)
		p := &points[i]
		*p = Point{Name: e.Name, Tags: e.Tags, Start: e.Start, Ranks: e.Ranks, Flags: e.Flags, Volume: volume, Seconds: e.Seconds, Time: e.Time, Measures: e.Measures}
		var value *big.Rat
		if metric == aggregate.Wait {
			if p.Waited = e.Time.waited(traffic); p.Waited != nil {
				value = new(big.Rat).SetFloat64(*p.Waited * 1e9)
			}
		} else if known {
			value = volume.of(metric)
		}
		if value == nil {
			continue
		}
		p.Value, _ = value.Float64()
		if before != nil && before.Sign() != 0 {
			change := new(big.Rat).Sub(value, before)
			percent, _ := change.Mul(change.Quo(change, before), big.NewRat(100, 1)).Float64()
			p.Change = &percent
		} else if before != nil && value.Sign() == 0 {
			p.Change = new(0.0)
		}
		before = value
	}
	return points
}

// MeasuresOf returns those that any of the points has, in the order in which they first come.
func MeasuresOf(points []Point) (measures []prof.Measure) {
	for _, p := range points {
		for _, sum := range p.Measures {
			if !slices.ContainsFunc(measures, func(m prof.Measure) bool { return aggregate.Alike(m, sum.Measure) }) {
				measures = append(measures, sum.Measure)
			}
		}
	}
	return measures
}

// Measured returns the point's value of a measure over all ranks, if it is known.
func (p Point) Measured(m prof.Measure) (value float64, known bool) {
	if i := slices.IndexFunc(p.Measures, func(sum aggregate.MeasureSum) bool { return aggregate.Alike(sum.Measure, m) }); i >= 0 {
		return p.Measures[i].Value, true
	}
	return 0, false
}

// of is exact, so that one byte more shows in any total.
func (v Volume) of(metric aggregate.Metric) *big.Rat {
	switch {
	case metric == aggregate.Bytes:
		return new(big.Rat).SetInt(v.Bytes)
	case metric == aggregate.Msgs, v.Msgs.Sign() == 0:
		return new(big.Rat).SetInt(v.Msgs)
	}
	return new(big.Rat).SetFrac(v.Bytes, v.Msgs)
}
