package findings

import (
	"cmp"
	"slices"

	"gomon/aggregate"
	"gomon/monitor/prof"
)

// Kind names a sort of finding. Scripts rely on the values.
type Kind string

// The kinds.
const (
	Imbalance        Kind = "imbalance"
	LateSender       Kind = "late-sender"
	SlowHost         Kind = "slow-host"
	StoppedHost      Kind = "stopped-host"
	Serialisation    Kind = "serialisation"
	SmallMessages    Kind = "small-messages"
	SmallCollectives Kind = "small-collectives"
	Polling          Kind = "polling"
	IO               Kind = "io"
	Placement        Kind = "placement"
)

// Finding is one thing that costs time. Its texts hold names from the profiles, unescaped.
type Finding struct {
	Kind  Kind
	Ranks prof.Group     // the cause
	Site  aggregate.Site // where the time is lost; zero if unknown
	Where string         // the site in words, such as "MPI_Recv at solve (cg.c:41)"
	// Seconds is the estimated loss of the mean rank, and Share its part of the run. Both are 0 if time is unknown.
	Seconds, Share          float64
	Cause, Evidence, Advice string
}

// Options may be left zero.
type Options struct {
	Locator aggregate.Locator
	// Quick compares the placement only with block order, and searches for no better one.
	Quick bool
}

// Diagnosis is what can be said of a phase's time.
type Diagnosis struct {
	Findings []Finding // gravest first
	Timed    bool
	// Seconds and MPISeconds are those of the mean rank; 0 if time is unknown.
	Seconds, MPISeconds float64

	*evidence
}

// A finding costs at least so much of the run.
const leastShare = 0.05

// Of diagnoses a phase.
func Of(phase *aggregate.Phase, o Options) *Diagnosis {
	e := gather(phase.Cached(), o)
	d := &Diagnosis{Timed: phase.Timed(), Seconds: e.wall, MPISeconds: e.inMPI, evidence: e}
	if !d.Timed {
		d.Findings = e.byBytes()
		return d
	}
	lateness := e.lateness() // first, since the other rules leave out the waiting that it explains
	for _, f := range slices.Concat(e.polling(), e.smallCalls(), lateness, e.io(), e.placement()) {
		f.Seconds = min(f.Seconds, e.run) // the sites add up all threads
		f.Share, f.Where = f.Seconds/e.run, e.where(f.Site)
		d.Findings = append(d.Findings, f)
	}
	slices.SortStableFunc(d.Findings, func(a, b Finding) int { return cmp.Compare(b.Seconds, a.Seconds) })
	return d
}

// matters reports whether a loss of the mean rank is worth a finding.
func (e *evidence) matters(seconds, margin float64) bool {
	seconds = min(seconds, e.run)
	return seconds >= max(aggregate.LeastLoss.Seconds(), leastShare*e.run) && seconds > margin
}

func (e *evidence) where(site aggregate.Site) string {
	if site.Function == "" || e.Locator == nil && site.Object.Path == "" {
		return site.Function
	}
	return site.Function + " at " + e.Locator.Place(site).Text
}
