package aggregate

import (
	"fmt"
	"slices"

	"gomon/aggregate/internal/group"
	"gomon/aggregate/internal/units"
	"gomon/monitor/prof"
)

func combine(rule prof.Rule, a, b float64) float64 {
	if rule == prof.Max {
		return max(a, b)
	}
	return a + b
}

// Alike reports whether two measures are the same, whatever their titles.
func Alike(a, b prof.Measure) bool { return a.Name == b.Name && a.Unit == b.Unit && a.Rule == b.Rule }

// Measured combines the rank's values of a measure. It is unknown unless each of the profiles has one.
func (r Rank) Measured(m prof.Measure) (value float64, known bool) {
	for _, p := range r {
		i := slices.IndexFunc(p.Measurements, func(own prof.Measurement) bool { return Alike(*own.Measure, m) })
		if i < 0 {
			return 0, false
		}
		value = combine(m.Rule, value, float64(p.Measurements[i].Value))
	}
	return value, true
}

// MeasureSum is a measure over the ranks of a phase.
type MeasureSum struct {
	prof.Measure
	Value float64 `json:"value"` // the ranks' values, combined by the rule
	// PerRank is their mean, or if the largest counts, that.
	PerRank     float64   `json:"per_rank"`
	Least, Most RankValue `json:"-"`
}

// RankValue is one rank's value of a measure.
type RankValue struct {
	Rank  int
	Value float64
}

// Measures returns those that all ranks have for the whole phase. Any other is unknown.
func (p *Phase) Measures() (sums []MeasureSum) {
	if len(p.Missing) > 0 {
		return nil
	}
	for _, m := range p.Profiles[0].Measurements {
		if sum, known := p.sumMeasure(*m.Measure); known {
			sums = append(sums, sum)
		}
	}
	return sums
}

func (p *Phase) sumMeasure(m prof.Measure) (sum MeasureSum, known bool) {
	sum, ranks := MeasureSum{Measure: m}, 0.0
	for r := range p.Ranks() {
		own := RankValue{Rank: r.Number()}
		if own.Value, known = r.Measured(m); !known {
			return sum, false
		}
		if ranks == 0 || own.Value < sum.Least.Value {
			sum.Least = own
		}
		if ranks == 0 || own.Value > sum.Most.Value {
			sum.Most = own
		}
		sum.Value, ranks = combine(m.Rule, sum.Value, own.Value), ranks+1
	}
	if sum.PerRank = sum.Value; m.Rule == prof.Sum {
		sum.PerRank /= ranks
	}
	return sum, true
}

// String words the sum for people.
func (s MeasureSum) String() string {
	words := func(value float64) string { return units.Measured(s.Measure, value) }
	if s.Least == s.Most {
		return words(s.Most.Value) + " a rank"
	}
	span := fmt.Sprintf("from %s on rank %d to %s on rank %d", words(s.Least.Value), s.Least.Rank, words(s.Most.Value), s.Most.Rank)
	if s.Rule == prof.Max {
		return span
	}
	return "mean " + words(s.PerRank) + ", " + span
}

// findMeasures lists the measures of all profiles.
func (r *Run) findMeasures() error {
	index := map[string]int{}
	for _, phase := range r.All() {
		for _, p := range phase.Profiles {
			for _, m := range p.Measurements {
				switch at := group.Intern(index, m.Name, len(r.Measures)); {
				case at == prof.MaxMeasures:
					return fmt.Errorf("%s: with this file the run has more than %d measures, which is the limit", p.File, prof.MaxMeasures)
				case at == len(r.Measures):
					r.Measures = append(r.Measures, *m.Measure)
				case !Alike(r.Measures[at], *m.Measure):
					return fmt.Errorf("%s: the measure %s has another unit or rule than in the run's other files", p.File, m.Name)
				}
			}
		}
	}
	return nil
}
