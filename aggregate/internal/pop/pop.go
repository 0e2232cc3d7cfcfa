// Package pop sums up the times that the POP efficiencies compare. Work is a rank's time outside MPI.
package pop

import "time"

// Sums takes the ranks of one phase. Its results are seconds, and need at least one rank.
type Sums struct {
	ranks               float64
	inMPI, work, margin float64 // of all ranks
	wall, longest       float64 // the longest of any rank: in all, and at work
	atLeast, atMost     float64 // between which the longest work lies
}

// Add takes a rank whose time in MPI may be off by margin.
func (s *Sums) Add(wall, inMPI, margin time.Duration) {
	work, off := (wall - inMPI).Seconds(), margin.Seconds()
	s.ranks++
	// Ranks that share a host share its ticks, so their errors need not cancel.
	s.inMPI, s.work, s.margin = s.inMPI+inMPI.Seconds(), s.work+work, s.margin+off
	s.wall, s.longest = max(s.wall, wall.Seconds()), max(s.longest, work)
	s.atLeast, s.atMost = max(s.atLeast, work-off), max(s.atMost, work+off)
}

// Wall is the time of the slowest rank.
func (s *Sums) Wall() float64 { return s.wall }

// MeanMPI is the mean rank's time in MPI, and how far that may be off.
func (s *Sums) MeanMPI() (seconds, margin float64) { return s.inMPI / s.ranks, s.margin / s.ranks }

// MeanWork is the mean rank's work, and how far that may be off.
func (s *Sums) MeanWork() (seconds, margin float64) { return s.work / s.ranks, s.margin / s.ranks }

// LongestWork is the busiest rank's work, and how far that may be off. Within the margins, another rank may be the busiest.
func (s *Sums) LongestWork() (seconds, margin float64) {
	return s.longest, max(s.atMost-s.longest, s.longest-s.atLeast)
}

// CertainWork is the least that the longest work can be.
func (s *Sums) CertainWork() float64 { return s.atLeast }
