package aggregate

import (
	"maps"
	"slices"
	"time"
)

// findDuration sets Duration and Stopped.
func (p *Phase) findDuration() {
	byHost := map[string]time.Duration{} // the longest stop of a rank, since another may have ended before the suspension
	for r := range p.Ranks() {
		wall, stopped := r.Wall()
		p.Duration, byHost[r.Host()] = max(p.Duration, wall), max(byHost[r.Host()], stopped)
	}
	p.Stopped = slices.Min(slices.Collect(maps.Values(byHost)))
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
