package aggregate

import (
	"fmt"
	"time"

	"gomon/aggregate/internal/units"
)

// LeastLoss is the least that a cause must cost the mean rank. A busy machine delays a rank by less at any time.
const LeastLoss = 100 * time.Millisecond

// Spent is the sum of some [RankTime], in nanoseconds, since those of a large job overflow a Duration.
type Spent struct {
	Ranks                               int
	Wall, ThreadTime, MPI, Margin, Bias float64
}

// Add takes in a rank. Margins add up, since the errors of a host's ranks need not cancel.
func (s *Spent) Add(t RankTime) {
	s.Ranks++
	s.Wall += float64(t.Wall)
	s.ThreadTime += float64(t.ThreadTime)
	s.MPI += float64(t.MPI)
	s.Margin += float64(t.Margin)
	s.Bias += float64(t.Bias)
}

// Spent sums the ranks whose time is known.
func (p *Phase) Spent() (sum Spent) {
	for _, t := range p.RankTimes() {
		sum.Add(t)
	}
	return sum
}

// Share writes the part of the wall time that was in MPI.
func (s Spent) Share() string {
	return units.PercentWithin(s.MPI/max(1, s.Wall), s.Margin/max(1, s.Wall))
}

// SiteTime writes the time of a site of these ranks.
func (s Spent) SiteTime(t SiteTime) string { return units.TimeWithin(t.Time, t.Margin, s.ThreadTime) }

// SiteShare writes a site's part of the ranks' time.
func (s Spent) SiteShare(t SiteTime) string {
	return units.PercentWithin(t.Time/max(1, s.ThreadTime), t.Margin/max(1, s.ThreadTime))
}

// BiasWarning says why some of the time in MPI is no evidence. It is empty if that is under 1% of the wall time.
func (s Spent) BiasWarning() string {
	if s.Bias == 0 || s.Bias < s.Wall/100 {
		return ""
	}
	return fmt.Sprintf("an older gomon may have booked up to %.0f%% of the time to MPI in error, so no cause is drawn from that part", 100*s.Bias/s.Wall)
}
