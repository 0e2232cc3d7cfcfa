package jobfile

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"gomon/internal/packed"
	"gomon/monitor/prof"
)

// A keeper can be killed between any two of its steps. So whoever deposits the same ranks later first
// looks for the files that it wrote, and recognises them by a process that they have in common.

// processes is the set of processes in a [Share].
type processes map[prof.Process]bool

func processesOf(runs []*packed.Profile) processes {
	own := processes{}
	for _, p := range runs {
		own[p.Head.Process()] = true
	}
	return own
}

// areIn reports whether a job file has one of the processes, and hands over its profiles.
// A file that omits its profiles is matched by its times.
func (own processes) areIn(dir *os.File, name string, visit func(*prof.Profile)) (found bool) {
	h, err := readAt(dir, name, EachProfile(name, func(p *prof.Profile) {
		if found = found || own[p.Process()]; visit != nil {
			visit(p)
		}
	}))
	for p := range own {
		found = found || slices.Contains(h.Omitted, Profiles) && h.Start.UnixMicro() <= p.Start && p.Start <= h.End.UnixMicro()
	}
	return found && err == nil
}

// findPart returns this host's part with one of the processes, among those that have ended or those that are open.
func (d *Deposit) findPart(home home, own processes, hasEnded bool) (found part, profiles []*packed.Profile, ok bool) {
	dir, err := home.open(false, partsFolder, d.key)
	if err != nil {
		return found, nil, false
	}
	defer release(dir)
	names, _ := namesIn(dir) // what cannot be listed cannot be read
	for _, name := range names {
		if found, ok = parsePart(name); ok && found.host == d.part.host && found.ended > 0 == hasEnded {
			home.progress.step()
			if profiles = nil; own.areIn(dir, name, func(p *prof.Profile) { profiles = append(profiles, packed.Of(p)) }) {
				return found, profiles, true
			}
		}
	}
	return found, nil, false
}

// withInherited prefers the share's own profiles, but for a rank that had already finished.
func (d *Deposit) withInherited(s Share) (runs, phases []*packed.Profile) {
	type key struct{ rank, phase int }
	byKey := map[key]*packed.Profile{}
	for _, p := range slices.Concat(d.inherited, s.Runs, s.Phases) {
		k := key{p.Head.Rank, p.Head.Phase.Index}
		switch before := byKey[k]; {
		case before == nil, !p.Head.CutShort():
			byKey[k] = p
		case before.Head.CutShort():
			byKey[k] = lastingUntil(p, before.Head.Phase.End)
		}
	}
	for k, p := range byKey {
		if k.phase == 0 {
			runs = append(runs, p)
		} else if !slices.Contains(s.Omitted, Phases) {
			phases = append(phases, p)
		}
	}
	inOrder := func(a, b *packed.Profile) int {
		return cmp.Or(a.Head.Phase.Index-b.Head.Phase.Index, a.Head.Rank-b.Head.Rank)
	}
	slices.SortFunc(runs, inOrder)
	slices.SortFunc(phases, inOrder)
	return runs, phases
}

// lastingUntil extends a profile to when its rank was last seen alive. A dead rank's counters
// end with its last call, and it may have hung for hours after that.
func lastingUntil(p *packed.Profile, seen time.Time) *packed.Profile {
	if !seen.After(p.Head.Phase.End) {
		return p
	}
	whole, err := p.Open()
	if err != nil {
		return p
	}
	whole.LastedUntil(seen)
	longer := packed.Of(whole)
	longer.HasEnded = p.HasEnded
	return longer
}

// PutLeftover is Put for the last share of a keeper that has gone, and may have written it already, whole or in part.
func (d *Deposit) PutLeftover(s Share) error {
	return d.inHome(func(home home) error { return d.putLeftover(home, s) })
}

func (d *Deposit) putLeftover(home home, s Share) error {
	own := processesOf(s.Runs)
	for last, written, ok := d.findPart(home, own, true); ok; last, written, ok = d.findPart(home, own, true) {
		isWritten := processesOf(written)
		s.Runs = slices.DeleteFunc(slices.Clone(s.Runs), func(p *packed.Profile) bool { return written == nil || isWritten[p.Head.Process()] })
		if err := d.tidy(home, last); err != nil || len(s.Runs) == 0 {
			return err
		}
		own, d.part = processesOf(s.Runs), partOf(s.Runs[0].Head)
	}
	if !d.isJoined(home, own) {
		return d.put(home, s, true)
	}
	if stale, _, ok := d.findPart(home, own, false); ok {
		return d.tidy(home, stale)
	}
	return nil
}

// isJoined reports whether the joined file of the job has the processes. Its name has the start of a rank
// on the earliest host: up to maxSkew before this part's start, or up to RunSkew after it.
func (d *Deposit) isJoined(home home, own processes) bool {
	firstDay, firstName := part{start: d.part.start - maxSkew.Milliseconds()}.joined(d.key)
	lastDay, lastName := part{start: d.part.start + prof.RunSkew.Milliseconds()}.joined(d.key)
	return slices.ContainsFunc(slices.Compact([]string{firstDay, lastDay}), func(day string) bool {
		dir, err := home.open(false, day)
		if err != nil {
			return false
		}
		defer release(dir)
		names, _ := namesIn(dir) // as in findPart
		return slices.ContainsFunc(names, func(name string) bool {
			home.progress.step()
			isNear := day+name >= firstDay+firstName && day+name <= lastDay+lastName
			return isNear && strings.HasSuffix(name, d.key+Extension) && own.areIn(dir, name, nil)
		})
	})
}
