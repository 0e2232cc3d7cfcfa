package aggregate

import (
	"math"
	"time"
)

// Wall is how long a profile lasted. If it has times, that leaves out MPI_Finalize and any suspension.
func (p Profile) Wall() time.Duration {
	if p.Timing != nil {
		return p.Timing.Wall
	}
	return max(0, p.Phase.End.Sub(p.Phase.Begin))
}

// measure sets Duration and Stopped.
func (p *Phase) measure() {
	p.Duration, p.Stopped = 0, math.MaxInt64
	for own := range p.byRank() {
		var wall time.Duration
		for _, profile := range own {
			wall += profile.Wall()
		}
		p.Duration = max(p.Duration, wall)
	}
	for _, stopped := range p.stoppedByHost() {
		p.Stopped = min(p.Stopped, stopped)
	}
}

// stoppedByHost takes the longest on each host, since a rank may have ended before a suspension.
func (p *Phase) stoppedByHost() map[string]time.Duration {
	hosts := map[string]time.Duration{}
	for own := range p.byRank() {
		var stopped time.Duration
		for _, profile := range own {
			if !untimed(profile) {
				stopped += profile.Timing.Stopped
			}
		}
		hosts[own[0].Run.Host] = max(hosts[own[0].Run.Host], stopped)
	}
	return hosts
}

// stopResolution is by how much the keepers of two hosts can differ about one suspension.
const stopResolution = time.Second

// PartialStop is a suspension of some of a job's hosts, while the others ran on.
type PartialStop struct {
	Ranks  []int         // those that were stopped; nil if there was no such stop
	Longer time.Duration // by how much the longest stop of a host exceeds the shortest
	Waited time.Duration // the mean rank's time in MPI that the stop explains
}

// PartialStop compares how long the hosts were stopped.
func (p *Phase) PartialStop() (stop PartialStop) {
	if !p.Timed() {
		return stop
	}
	times, shortest := p.RankTimes(), p.Duration
	for _, t := range times {
		if stop.Longer = max(stop.Longer, t.Stopped-p.Stopped); t.Stopped-p.Stopped > stopResolution {
			stop.Ranks, shortest = append(stop.Ranks, t.Rank), min(shortest, t.Wall)
		}
	}
	for _, t := range times { // a rank that waited out the stop has that much more wall time
		stop.Waited += min(t.MPI, p.Stopped+stop.Longer-t.Stopped, max(0, t.Wall-shortest)) / time.Duration(len(times))
	}
	return stop
}
