// Package probe holds what the keeper measures of a rank, from outside it.
//
// Each measure is one file, which calls [Register]; cpu.go is the pattern. The keeper
// then writes it into each profile, and monagg adds it up and shows it by its declaration.
package probe

import (
	"slices"

	"gomon/monitor/prof"
)

// Probe reads one measure of a process.
type Probe struct {
	prof.Measure
	// Column orders the measures in tables. Scripts rely on it, so a new probe takes the next number.
	Column int
	// Read returns the value so far. A phase gets its growth if the rule is prof.Sum, and else the
	// larger of the values at its two ends. After an error the measure is unknown for that phase.
	Read func(pid int) (uint64, error)
}

var probes []Probe

// Register adds a probe. It is for a package's init.
func Register(p Probe) {
	probes = append(probes, p)
	slices.SortFunc(probes, func(a, b Probe) int { return a.Column - b.Column })
}

// Measures returns those of all probes, in the order of their columns.
func Measures() (measures []prof.Measure) {
	for _, p := range probes {
		measures = append(measures, p.Measure)
	}
	return measures
}
