package diff

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"gomon/aggregate"
	"gomon/aggregate/internal/pop"
	"gomon/aggregate/internal/units"
)

// Two runs of one program differ too, so a smaller change in time is not called one.
const (
	leastShare   = 0.05 // of the baseline's wall time
	leastSeconds = 0.01
)

// Speed says how B's wall time compares with A's.
type Speed string

// The speeds. It is unknown where there are doubts, since a run that ends early is not faster, and for runs that are too short.
const (
	Faster       Speed = "faster"
	Slower       Speed = "slower"
	Unchanged    Speed = "unchanged"
	UnknownSpeed Speed = "unknown"
)

// Times compares where the time went. All but Wall are means over the ranks.
type Times struct {
	Speed Speed      `json:"speed"`
	Wall  TimeChange `json:"wall"` // of the slowest rank
	MPI   TimeChange `json:"mpi"`
	// These three add up to Wall.
	Work          TimeChange `json:"work"`          // outside MPI
	Imbalance     TimeChange `json:"imbalance"`     // what the busiest rank works beyond that
	Communication TimeChange `json:"communication"` // the rest, which a perfect balance would leave
	// These hold the changes beyond their margins, largest first.
	Sites []SiteChange `json:"sites"`
	Waits []WaitChange `json:"waits"`

	stopped TimeChange // the part of Communication in which some hosts were suspended
}

// tooShort reports whether both runs lasted less than a busy machine can delay one.
func (t *Times) tooShort() bool {
	return max(t.Wall.A.Seconds, t.Wall.B.Seconds) < aggregate.LeastLoss.Seconds()
}

// Estimate is a time, and how far it may be off.
type Estimate struct {
	Seconds float64 `json:"seconds"`
	Margin  float64 `json:"margin"`

	bias  float64 // how much further an older timer may have put it off
	limit float64 // the most that it can be
}

func estimate(seconds, margin, bias, limit float64) Estimate {
	seconds, margin = aggregate.Bounded(seconds, margin, limit)
	return Estimate{seconds, margin, bias, limit}
}

func (e Estimate) plus(other Estimate) Estimate {
	return estimate(e.Seconds+other.Seconds, e.Margin+other.Margin, e.bias+other.bias, max(e.limit, other.limit))
}

// TimeChange is the same time in both runs.
type TimeChange struct {
	A Estimate `json:"a"`
	B Estimate `json:"b"`
}

func (t *TimeChange) side(side int) *Estimate { return [2]*Estimate{&t.A, &t.B}[side] }

func (t TimeChange) rise() float64   { return t.B.Seconds - t.A.Seconds }
func (t TimeChange) size() float64   { return math.Abs(t.rise()) }
func (t TimeChange) margin() float64 { return t.A.Margin + t.B.Margin }
func (t TimeChange) isClear() bool   { return t.size() > t.margin()+t.A.bias+t.B.bias }

// WaitChange is the waiting that a rank caused, directly or through a chain of waits.
type WaitChange struct {
	Rank int `json:"rank"`
	TimeChange
}

// compareTimes returns nil unless both sides have times.
func (c *comparison) compareTimes(pair phasePair) *Times {
	for side, phase := range pair {
		if !phase.Timed() {
			c.untimed = append(c.untimed, sideNames[side])
		}
	}
	if c.untimed != nil {
		return nil
	}
	t := &Times{Speed: Unchanged, Waits: []WaitChange{}}
	var ranks [2]float64
	for side, phase := range pair {
		spent := phase.Spent()
		ranks[side] = float64(spent.Ranks)
		t.split(side, phase)
		if warning := spent.BiasWarning(); warning != "" {
			c.note("%s: %s", sideNames[side], warning)
		}
		if phase.Stopped > 0 {
			c.note("%s was stopped for %s, which its times leave out", sideNames[side], units.Time(float64(phase.Stopped)))
		}
	}
	switch {
	case len(c.Doubts) > 0, t.tooShort():
		t.Speed = UnknownSpeed
	case t.Wall.size() < max(leastShare*t.Wall.A.Seconds, leastSeconds):
	case t.Wall.rise() < 0:
		t.Speed = Faster
	default:
		t.Speed = Slower
	}
	t.Sites = c.changedSites(pair, ranks)
	if !c.PerRank { // otherwise a rank's number means something else in each run
		t.Waits = changedWaits(pair, ranks, t.MPI)
	}
	return t
}

// split divides one side's wall time as the POP efficiencies do.
func (t *Times) split(side int, phase *aggregate.Phase) {
	var sums, unbiased pop.Sums
	for _, r := range phase.RankTimes() {
		sums.Add(r.Wall, r.MPI, r.Margin)
		unbiased.Add(r.Wall, r.MPI-r.Bias, 0)
	}
	wall := sums.Wall()
	inMPI, inMPIMargin := sums.MeanMPI()
	work, workMargin := sums.MeanWork()
	most, mostMargin := sums.LongestWork()
	unbiasedWork, _ := unbiased.MeanWork()
	unbiasedMost, _ := unbiased.LongestWork()
	bias, mostBias := unbiasedWork-work, unbiasedMost-most
	*t.Wall.side(side), *t.MPI.side(side) = estimate(wall, 0, 0, wall), estimate(inMPI, inMPIMargin, bias, wall)
	*t.Work.side(side) = estimate(work, workMargin, bias, wall)
	*t.Imbalance.side(side) = estimate(max(0, most-work), mostMargin+workMargin, max(bias, mostBias), wall)
	*t.Communication.side(side) = estimate(wall-most, mostMargin, mostBias, wall)
	if stop := phase.PartialStop(); stop.Waited > 0 {
		t.stopped.side(side).Seconds = min(stop.Longer.Seconds(), wall-most)
	}
}

func changedWaits(pair phasePair, ranks [2]float64, inMPI TimeChange) []WaitChange {
	byRank := map[int]TimeChange{}
	for side, phase := range pair {
		for _, root := range phase.Roots() {
			change, all := byRank[root.Rank], inMPI.side(side)
			*change.side(side) = estimate(root.Seconds/ranks[side], all.Margin, all.bias, all.limit)
			byRank[root.Rank] = change
		}
	}
	changes := []WaitChange{}
	for rank, change := range byRank {
		if change.isClear() {
			changes = append(changes, WaitChange{rank, change})
		}
	}
	slices.SortFunc(changes, func(x, y WaitChange) int { return cmp.Or(cmp.Compare(y.size(), x.size()), x.Rank-y.Rank) })
	return changes
}

// whyUntimed is for a report without times.
func (r *Report) whyUntimed() string {
	return "time was not measured in " + strings.Join(r.untimed, " and ")
}

// offNode returns the traffic between hosts, or nil if that is unknown, or neither run has several.
func (c *comparison) offNode(pair phasePair) *Change {
	var change *Change
	for side, phase := range pair {
		if phase.Origin != aggregate.Gomon || len(phase.Missing) > 0 || c.Comm != "" {
			return nil
		}
		if len(c.runs[side].Hosts()) == 1 {
			continue
		}
		matrix, err := phase.Matrix(aggregate.Query{Kinds: c.Kinds})
		if err != nil {
			return nil
		}
		hosts, err := matrix.Hosts()
		if err != nil || !hosts.Unknown.IsZero() {
			return nil
		}
		change = cmp.Or(change, &Change{})
		*change.side(side) = hosts.OffNode
	}
	return change
}
