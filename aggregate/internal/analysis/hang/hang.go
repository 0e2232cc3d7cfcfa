package hang

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"gomon/aggregate"
	"gomon/aggregate/internal/analysis/death"
	"gomon/monitor/prof"
)

// Verdict says whether a job makes progress.
type Verdict string

// The verdicts.
const (
	Deadlocked  Verdict = "deadlocked"  // some ranks are proven to be stuck
	Stalled     Verdict = "stalled"     // none makes progress, but some could
	Slow        Verdict = "slow"        // some make progress, and others have long been waiting
	Progressing Verdict = "progressing" // or was, when it was ended
	Finished    Verdict = "finished"
	Died        Verdict = "died" // some ranks died first, and the launcher ended the others
)

// Hangs reports whether some ranks are proven stuck, or none makes progress.
func (v Verdict) Hangs() bool { return v == Deadlocked || v == Stalled }

// Report is the judgement of one run.
type Report struct {
	Verdict  Verdict `json:"verdict"`
	Live     bool    `json:"live"` // some rank still runs
	Suspects []int   `json:"suspects"`
	Causes   []Cause `json:"causes"`
	Groups   []Group `json:"groups"`
	Stacks   []Stack `json:"stacks"`
	// These are as in the finding "died", if some ranks died before the others.
	Death         string `json:"death,omitempty"`
	DeathEvidence string `json:"death_evidence,omitempty"`
	// Idle is the time since any rank made progress.
	Idle time.Duration `json:"-"`
	// Age is how old the latest news of progress is: 0 unless it comes from a host file.
	Age time.Duration `json:"-"`
	// Undated is set if some rank has left only its counter file, which does not say when it died.
	Undated bool `json:"-"`

	stuck []int
}

// ErrNoState is for a run that has not finished, and of which no rank says what it does.
var ErrNoState = errors.New("no rank has left its state: the files are not gomon's or are of an older release, or the job ran with GOMON_TIME=0 or has paused counting")

// maxMissing is low, since a rank without a profile is a node of each graph.
const maxMissing = 1 << 18

type judge struct {
	ranks   []rank
	live    bool
	end     time.Time // of the latest state
	hasGaps bool      // some rank's counts of messages are incomplete
	// overflow is set if some rank passed a limit on what it counts. Only the counts on MPI_COMM_WORLD are then comparable.
	overflow bool

	// The first nodes of each graph are the ranks.
	possible, likely graph
	ledger           *ledger
	sequences        map[sequence]*progress
	anyone           map[prof.CommID]int // the node of a wildcard on each communicator
	locks            locks
	relatives        relatives
	absent           int // the node of the ranks that have left no profile
	// ends has the nodes that lead to no rank, and are a cause in themselves.
	ends        map[int]func(waiters []int)
	misdirected map[*link]misdirection

	causes []Cause
}

// Judge looks at a run. If earlier is not nil it is the same run a moment before,
// and a running rank that has changed since is no part of a deadlock. The family is as from [FamilyOf].
func Judge(run, earlier *aggregate.Run, locator aggregate.Locator, family ...*aggregate.Run) (*Report, error) {
	if run.Origin != aggregate.Gomon {
		return nil, ErrNoState
	}
	total := run.Total()
	if err := cmp.Or(total.CheckMissing("a verdict on a hang", maxMissing), total.CheckMembers()); err != nil {
		return nil, err
	}
	j := &judge{ranks: ranksOf(run), overflow: total.Flags&prof.Overflow != 0, ends: map[int]func([]int){}}
	j.relatives = relativesOf(run, family)
	var before []rank
	if earlier != nil {
		before = ranksOf(earlier)
	}
	j.classify(before)
	report, patience := &Report{Live: j.live, Causes: []Cause{}, Idle: math.MaxInt64, Age: math.MaxInt64}, Patience
	if !j.live {
		patience = Settle // a job that is over cannot be read again later
	}
	var waiters []int
	count, withState := map[State]int{}, 0
	for i := range j.ranks {
		r := &j.ranks[i]
		if count[r.state]++; !r.hasState() {
			continue
		}
		if withState++; r.state != dead && r.state != silent {
			report.Idle = min(report.Idle, r.State.Idle)
			if r.State.Idle < patience && r.Published == nil {
				report.Age = 0
			} else if r.State.Idle < patience {
				report.Age = min(report.Age, r.Published.Age)
			}
		}
		report.Undated = report.Undated || r.isUndated()
		if r.waits() && r.State.Idle >= patience {
			waiters = append(waiters, i)
		}
	}
	end := death.Of(total)
	switch report.stuck = j.draw(); {
	case withState == 0 && count[finished] == len(j.ranks):
		report.Verdict = Finished
	case withState == 0:
		return nil, ErrNoState
	case report.stuck != nil:
		report.Verdict = Deadlocked
		j.explain(report.stuck, true)
	case end != nil && end.First != nil && !j.live && end.Aftermath <= teardown && (report.Idle < patience || !killedWhileWaiting(end, waiters)):
		report.Verdict = Died
		j.explainDeath(end)
	case report.Idle >= patience:
		report.Verdict = Stalled
		if j.explain(waiters, false); j.causes == nil {
			j.explainFinalize()
		}
	case waiters != nil && j.live:
		report.Verdict = Slow
		j.explain(waiters, false)
	default:
		report.Verdict = Progressing
	}
	if end != nil && end.First != nil {
		report.Death, report.DeathEvidence = end.Cause(), end.Evidence(locator)
	}
	for _, c := range j.causes {
		c.Ranks = sorted(c.Ranks)
		report.Causes, report.Suspects = append(report.Causes, c), append(report.Suspects, c.Ranks...)
	}
	report.Suspects = sorted(report.Suspects)
	j.ledger, j.possible, j.likely = nil, nil, nil // the groups of a large job need the room
	stacks := newStacks(locator)
	report.Groups = j.group(report.Suspects, stacks, locator)
	report.Stacks = j.classesOfStacks(report.Suspects, stacks)
	return report, nil
}

// killedWhileWaiting is how a user may end a hung job: the signal reaches some ranks first, and the launcher ends the rest.
func killedWhileWaiting(end *death.Death, waiters []int) bool {
	return end.WasKilledFromOutside() && slices.ContainsFunc(waiters, aggregate.Among(end.First))
}
