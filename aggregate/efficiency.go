package aggregate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gomon/aggregate/internal/units"
)

// Efficiency holds the POP metrics, each from 0 to 1. Work is a rank's time outside MPI.
type Efficiency struct {
	LoadBalance   Ratio // the mean work over the longest
	Communication Ratio // the longest work over the longest wall time
	Parallel      Ratio // their product
}

// Ratio is a number from 0 to 1, and how far it may be off.
type Ratio struct{ Value, Margin float64 }

func (r Ratio) String() string { return units.PercentWithin(r.Value, r.Margin) }

// Efficiency rates the phase, or says why the result would mislead.
func (p *Phase) Efficiency() (Efficiency, error) {
	if err := p.CheckTimed(); err != nil {
		return Efficiency{}, err
	}
	if labels := p.Labels(); len(labels) > 0 {
		return Efficiency{}, fmt.Errorf("%s is %s", p.Title(), strings.Join(labels, ", "))
	}
	s := p.Spent()
	if s.workAtLeast == 0 {
		return Efficiency{}, errors.New("no rank spent a measurable time outside MPI")
	}
	wall, mean, longest := s.Elapsed().Seconds, s.Work(), s.LongestWork()
	balance := min(1, mean.Seconds/longest.Seconds)
	return Efficiency{
		LoadBalance:   Ratio{balance, min(1, (mean.Margin+balance*longest.Margin)/s.workAtLeast.Seconds())},
		Communication: Ratio{longest.Seconds / wall, longest.Margin / wall},
		Parallel:      Ratio{mean.Seconds / wall, mean.Margin / wall},
	}, nil
}

// ShareInMPI is the part of the rank's wall time that was in MPI.
func (t RankTime) ShareInMPI() Ratio {
	wall := float64(max(1, t.Wall))
	return Ratio{float64(t.MPI) / wall, float64(t.Margin) / wall}
}

// Extremes returns the ranks with the least and the most of their time in MPI. The phase must be Timed.
func (p *Phase) Extremes() (least, most RankTime) {
	times := p.RankTimes()
	byShare := func(a, b RankTime) int { return cmp.Compare(a.ShareInMPI().Value, b.ShareInMPI().Value) }
	return slices.MinFunc(times, byShare), slices.MaxFunc(times, byShare)
}
