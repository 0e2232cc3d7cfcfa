package aggregate

import (
	"cmp"
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"time"

	"gomon/aggregate/internal/group"
	"gomon/aggregate/internal/units"
	"gomon/monitor/prof"
)

// Run is one MPI world, from start to end.
type Run struct {
	Size     int
	Start    time.Time // of Open MPI's files, when they were written
	Origin   Origin
	Phases   []*Phase       // in numeric order
	Whole    *Phase         // nil without whole-run files; it repeats what Phases hold
	Measures []prof.Measure // that any of its profiles has
	Memo     Memo           // for analyses of all phases together

	unfinished prof.Group // ranks whose numbered phases stop before the last
}

// All returns the phases and then the whole run.
func (r *Run) All() []*Phase {
	if r.Whole == nil {
		return r.Phases
	}
	return append(slices.Clip(r.Phases), r.Whole)
}

// Info returns what the lowest rank says of the run.
func (r *Run) Info() prof.Run { return r.All()[0].Info() }

// Profiles yields those of the phases and then of the whole run.
func (r *Run) Profiles() iter.Seq[*Profile] {
	return func(yield func(*Profile) bool) {
		for _, phase := range r.All() {
			for i := range phase.Profiles {
				if !yield(&phase.Profiles[i]) {
					return
				}
			}
		}
	}
}

// distinct returns the values that the run's profiles have, each once.
func (r *Run) distinct(value func(*Profile) string) (values []string) {
	positions := map[string]int{}
	for p := range r.Profiles() {
		if v := value(p); v != "" {
			group.Index(positions, &values, v, v)
		}
	}
	return values
}

// Hosts returns the hosts that the ranks ran on, where the files tell.
func (r *Run) Hosts() []string { return r.distinct(func(p *Profile) string { return p.Run.Host }) }

// HostsByRank returns the host of each rank, from any phase. It is empty where that is unknown.
func (r *Run) HostsByRank() []string {
	names := make([]string, r.Size)
	for p := range r.Profiles() {
		names[p.Rank] = cmp.Or(names[p.Rank], p.Run.Host)
	}
	return names
}

// Files names the run's files, abridged.
func (r *Run) Files() string {
	return units.Abridge(r.distinct(func(p *Profile) string { return p.File }))
}

// Notes says what a reader of the run's numbers has to know.
func (r *Run) Notes() []string {
	if r.Origin != Gomon {
		return r.ompiNotes()
	}
	var notes []string
	if commands := r.distinct(func(p *Profile) string { return p.Run.Command }); !r.Info().HasOwnJob() && len(commands) > 1 {
		notes = append(notes, "the files have no job id and were taken as one run by their times, but their commands differ: "+units.Abridge(commands))
	}
	if r.Whole != nil && r.Whole.Flags&prof.CutShort != 0 && len(r.Phases) > 0 {
		notes = append(notes, "the last phase was never written, so what the ranks sent in it is in the whole run only")
	}
	return notes
}

// Total returns all that is known of the run: its whole-run files, or else the
// sum of its phases.
func (r *Run) Total() *Phase {
	if r.Whole != nil {
		return r.Whole
	}
	if r.unfinished == nil {
		return Sum(r.Phases)
	}
	total := *Sum(r.Phases)
	total.unfinished = r.unfinished
	return &total
}

// Complete orders the phases and works out what follows from their profiles.
func (r *Run) Complete() error {
	slices.SortFunc(r.Phases, func(a, b *Phase) int {
		return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.Prefix, b.Prefix))
	})
	lastPhase := map[int]int{} // by rank
	for _, phase := range r.All() {
		phase.Run, phase.Size, phase.Origin = r, r.Size, r.Origin
		phase.describe()
		phase.findMissing(lastPhase)
		for _, p := range phase.Profiles {
			if p.Phase.Flags&prof.Last != 0 {
				lastPhase[p.Rank] = phase.Index
			}
		}
	}
	r.findUnfinished(lastPhase)
	r.findBypass()
	spreadWaits(r.Phases)
	return cmp.Or(r.findMeasures(), r.checkRange())
}

// checkRange makes sure that the flows of the run add up within 64 bits, so
// that no cell of a matrix can overflow.
func (r *Run) checkRange() error {
	var bytes, msgs uint64
	for p := range r.Profiles() {
		for i := range p.Flows {
			var bytesOver, msgsOver uint64
			bytes, bytesOver = bits.Add64(bytes, p.Flows[i].Bytes, 0)
			msgs, msgsOver = bits.Add64(msgs, p.Flows[i].Msgs, 0)
			if bytesOver|msgsOver != 0 {
				return fmt.Errorf("%s: with this file the counts of the run reach 2^64, which is the limit", p.File)
			}
		}
	}
	return nil
}

// Add puts in a phase or the whole run, with one profile for each rank, in order. [Run.Complete] follows the last.
func (r *Run) Add(p *Phase) {
	if p.Whole {
		r.Whole = p
	} else {
		r.Phases, p.Summands = append(r.Phases, p), []*Phase{p}
	}
}
