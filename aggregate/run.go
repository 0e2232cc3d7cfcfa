package aggregate

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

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

// distinct returns the values that the run's profiles have, each once.
func (r *Run) distinct(value func(Profile) string) []string {
	var values []string
	seen := map[string]bool{"": true}
	for _, phase := range r.All() {
		for _, p := range phase.Profiles {
			if v := value(p); !seen[v] {
				seen[v] = true
				values = append(values, v)
			}
		}
	}
	return values
}

// Hosts returns the hosts that the ranks ran on, where the files tell.
func (r *Run) Hosts() []string { return r.distinct(func(p Profile) string { return p.Run.Host }) }

// HostsByRank returns the host of each rank, from any phase. It is empty where that is unknown.
func (r *Run) HostsByRank() []string {
	names := make([]string, r.Size)
	for _, phase := range r.All() {
		for _, p := range phase.Profiles {
			names[p.Rank] = cmp.Or(names[p.Rank], p.Run.Host)
		}
	}
	return names
}

// Files names the run's files, abridged.
func (r *Run) Files() string { return Abridge(r.distinct(func(p Profile) string { return p.File })) }

// Notes says what a reader of the run's numbers has to know.
func (r *Run) Notes() []string {
	if r.Origin != Gomon {
		return r.ompiNotes()
	}
	var notes []string
	if commands := r.distinct(func(p Profile) string { return p.Run.Command }); !r.Info().HasOwnJob() && len(commands) > 1 {
		notes = append(notes, "the files have no job id and were taken as one run by their times, but their commands differ: "+Abridge(commands))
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

// Phase finds a phase by number, name or prefix. "all" is Total, and a range such
// as "3-7" is the sum of those phases.
func (r *Run) Phase(key string) (*Phase, error) {
	if key == "all" {
		return r.Total(), nil
	}
	number, err := strconv.Atoi(key)
	var found []*Phase
	for _, p := range r.All() {
		if err == nil && p.Index == number || err != nil && slices.Contains([]string{p.Name, p.Prefix, filepath.Base(p.Prefix)}, key) {
			found = append(found, p)
		}
	}
	switch len(found) {
	case 0:
		if inRange := r.phasesIn(key); inRange != nil {
			return Sum(inRange), nil
		}
		return nil, fmt.Errorf("the run has no phase %q; it has %s", key, r.contents())
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("%q fits several phases: %s; choose by number or prefix", key, titles(found))
}

// contents lists the phases; many, by their numbers only.
func (r *Run) contents() string {
	if len(r.All()) <= 4 {
		return titles(r.All())
	}
	numbers := make([]int, len(r.Phases))
	for i, p := range r.Phases {
		numbers[i] = p.Index
	}
	return "phases " + List(prof.GroupOf(slices.Compact(numbers)...))
}

// phasesIn returns the phases in a range, if the run has both its ends.
func (r *Run) phasesIn(span string) []*Phase {
	from, to, _ := strings.Cut(span, "-")
	first, errFirst := strconv.Atoi(from)
	last, errLast := strconv.Atoi(to)
	found := slices.DeleteFunc(slices.Clone(r.Phases), func(p *Phase) bool { return p.Index < first || p.Index > last })
	if errFirst != nil || errLast != nil || len(found) == 0 || found[0].Index != first || found[len(found)-1].Index != last {
		return nil
	}
	return found
}

func titles(phases []*Phase) string {
	names := make([]string, len(phases))
	for i, p := range phases {
		names[i] = p.Title()
	}
	return Abridge(names)
}

// Comms finds the communicators with the given id or name.
func (r *Run) Comms(key string) ([]prof.CommID, error) {
	if r.Origin != Gomon {
		return nil, errors.New("the files of Open MPI's monitor do not tell the pairs of each communicator")
	}
	var ids []prof.CommID
	var others []string
	seen := map[prof.CommID]bool{}
	for _, phase := range r.All() {
		for _, p := range phase.Profiles {
			for _, c := range p.Comms {
				if c.Name == key || !seen[c.ID] && strings.EqualFold(c.ID.String(), key) {
					ids = append(ids, c.ID)
				} else if !seen[c.ID] {
					others = append(others, cmp.Or(c.Name, c.ID.String()))
				}
				seen[c.ID] = true
			}
		}
	}
	if len(ids) == 0 {
		return nil, fmt.Errorf("the run has no communicator %q; it has %s", key, Abridge(others))
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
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
	for _, phase := range r.All() {
		for _, p := range phase.Profiles {
			for i := range p.Flows {
				var bytesOver, msgsOver uint64
				bytes, bytesOver = bits.Add64(bytes, p.Flows[i].Bytes, 0)
				msgs, msgsOver = bits.Add64(msgs, p.Flows[i].Msgs, 0)
				if bytesOver|msgsOver != 0 {
					return fmt.Errorf("%s: with this file the counts of the run reach 2^64, which is the limit", p.File)
				}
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
