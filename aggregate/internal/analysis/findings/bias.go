package findings

import (
	"gomon/aggregate"
	"gomon/aggregate/internal/analysis/waits"
)

// An older gomon's timer could count a rank's work as time in MPI: see prof.Timing.Bias.
// The rules count only the time that this bias cannot explain.

// rankSite is one rank's use of a site.
type rankSite struct {
	rank int
	aggregate.Site
}

// biasedTime is the seconds of a rankSite, and how many of them may be bias.
type biasedTime struct{ seconds, bias float64 }

// certain returns the seconds of a wait, less its share of its site's bias.
func (e *evidence) certain(w *waits.Waiting) float64 {
	if t := e.biased[rankSite{w.Rank, w.Site}]; t.bias > 0 {
		return w.Time.Seconds() * (1 - t.bias/t.seconds)
	}
	return w.Time.Seconds()
}

// evenWork is a rank's work if the bias made the load look as uneven as it could.
func (e *evidence) evenWork(r rank) float64 { return min(r.work+r.bias, e.longestWork) }

// mutualWaits returns, by rank, the waiting that [evidence.certain] drops as bias but that may be a real transfer.
// That is possible at a site where others certainly waited longer for the rank than it did for them.
func (e *evidence) mutualWaits(counts func(*waits.Waiting) bool) map[int]float64 {
	if len(e.biased) == 0 {
		return nil
	}
	excess := map[rankSite]float64{}
	for w := range waits.Of(e.phase).All() {
		if counts(w) {
			excess[rankSite{w.Peer, w.Site}] += e.certain(w)
			excess[rankSite{w.Rank, w.Site}] -= e.certain(w)
		}
	}
	mutual := map[int]float64{}
	for use, seconds := range excess {
		mutual[use.rank] += min(max(seconds, 0), e.biased[use].bias)
	}
	return mutual
}
