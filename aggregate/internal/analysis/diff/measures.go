package diff

import (
	"slices"

	"gomon/aggregate"
	"gomon/aggregate/internal/units"
	"gomon/monitor/prof"
)

// MeasureChange is a measure's [aggregate.MeasureSum.PerRank] in both runs. It is nil where unknown.
type MeasureChange struct {
	prof.Measure
	A *float64 `json:"a"`
	B *float64 `json:"b"`
}

func compareMeasures(pair phasePair) (changes []MeasureChange) {
	for side, phase := range pair {
		for _, sum := range phase.Measures() {
			i := slices.IndexFunc(changes, func(c MeasureChange) bool { return aggregate.Alike(c.Measure, sum.Measure) })
			if i < 0 {
				i, changes = len(changes), append(changes, MeasureChange{Measure: sum.Measure})
			}
			if side == 0 {
				changes[i].A = &sum.PerRank
			} else {
				changes[i].B = &sum.PerRank
			}
		}
	}
	return changes
}

// Describe words the change.
func (c MeasureChange) Describe() string {
	switch {
	case c.A == nil || c.B == nil:
		return ""
	case *c.B > *c.A:
		return "+" + units.Measured(c.Measure, *c.B-*c.A)
	case *c.B < *c.A:
		return "-" + units.Measured(c.Measure, *c.A-*c.B)
	}
	return "="
}
