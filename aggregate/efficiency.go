package aggregate

import (
	"errors"
	"fmt"
	"strings"

	"gomon/aggregate/internal/pop"
)

// Efficiency holds the POP metrics, each from 0 to 1. Useful time is a rank's time outside MPI.
type Efficiency struct {
	LoadBalance   float64 // the mean useful time over the longest
	Communication float64 // the longest useful time over the longest wall time
	Parallel      float64 // their product
	// How far each may be off; 0 if every call was timed.
	LoadBalanceMargin, CommunicationMargin, ParallelMargin float64
}

// Efficiency rates the phase, or says why the result would mislead.
func (p *Phase) Efficiency() (Efficiency, error) {
	if err := p.CheckTimed(); err != nil {
		return Efficiency{}, err
	}
	if labels := p.Labels(); len(labels) > 0 {
		return Efficiency{}, fmt.Errorf("%s is %s", p.Title(), strings.Join(labels, ", "))
	}
	var sums pop.Sums
	for _, t := range p.RankTimes() {
		sums.Add(t.Wall, t.MPI, t.Margin)
	}
	wall, atLeast := sums.Wall(), sums.CertainWork()
	if atLeast == 0 {
		return Efficiency{}, errors.New("no rank spent a measurable time outside MPI")
	}
	mean, meanMargin := sums.MeanWork()
	longest, longestMargin := sums.LongestWork()
	balance := min(1, mean/longest)
	return Efficiency{
		LoadBalance: balance, Communication: longest / wall, Parallel: mean / wall,
		LoadBalanceMargin: min(1, (meanMargin+balance*longestMargin)/atLeast), CommunicationMargin: longestMargin / wall, ParallelMargin: meanMargin / wall,
	}, nil
}
