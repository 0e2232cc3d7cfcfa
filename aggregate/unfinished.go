package aggregate

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"gomon/monitor/prof"
)

// Unfinished returns the warning for a run whose total is the sum of numbered
// phases that stop before the last, or else "". It is among those of [Run.Total].
func (r *Run) Unfinished() string {
	if r.unfinished == nil {
		return ""
	}
	return unfinishedWarning(r.Total())
}

func unfinishedWarning(total *Phase) string {
	return fmt.Sprintf("the run is %s: there is no last phase or whole-run file of %s, so %s lacks its end; it was killed, or still runs",
		CutShortLabel, RankList(total.unfinished), total.Title())
}

// findUnfinished takes the last phase of each rank that has written it.
func (r *Run) findUnfinished(lastPhase map[int]int) {
	if r.Origin != Gomon || r.Whole != nil {
		return
	}
	// Files from before the flag Numbered show it by what phases of MPI_T never have.
	numbered := len(lastPhase) > 0
	var ranks []int
	for _, phase := range r.Phases {
		numbered = numbered || phase.Flags&prof.Numbered != 0 || phase.Name != ""
		for _, p := range phase.Profiles {
			if p.Picked {
				return
			}
			if _, finished := lastPhase[p.Rank]; !finished {
				ranks = append(ranks, p.Rank)
			}
		}
	}
	if slices.Sort(ranks); numbered && ranks != nil {
		r.unfinished = prof.GroupOf(slices.Compact(ranks)...)
	}
}

var phaseName = regexp.MustCompile(`(?s)^(.*phase_)(\d+)(-job-[0-9a-f]+)?$`)

// series is the numbered phases of one output prefix in one folder.
type series struct{ dir, stem, tag string }

func seriesOf(prefix string) (s series, number string) {
	dir, name := filepath.Split(prefix)
	if match := phaseName.FindStringSubmatch(name); match != nil {
		return series{filepath.Clean(dir), match[1], match[3]}, match[2]
	}
	return series{}, ""
}

// markPicked finds the phases that were read without others that lie beside them.
// The paths cannot tell: the shell makes a list of both phase_* and phase_[12].*.
// An archive is all there is, and standard input is the user's own choice.
func markPicked(paths, files []string, contents []content) {
	read, dirs := map[series]map[string]bool{}, map[string]bool{}
	for alike := range runsOf(files, prefixOf) {
		if s, number := seriesOf(prefixOf(alike[0])); number != "" {
			if read[s] == nil {
				read[s] = map[string]bool{}
			}
			read[s][number], dirs[s.dir] = true, true
		}
	}
	for _, path := range paths {
		delete(dirs, filepath.Clean(path)) // all of it was read
	}
	picked := map[series]bool{}
	for dir := range dirs {
		beside, _ := profilesIn(dir, func(string) bool { return true }) // without a listing, nothing is known to be left out
		for alike := range runsOf(beside, prefixOf) {
			if s, number := seriesOf(prefixOf(alike[0])); number != "" && !read[s][number] {
				picked[s] = true
			}
		}
	}
	for alike := range runsOf(files, prefixOf) {
		s, _ := seriesOf(prefixOf(alike[0]))
		for _, c := range contents[:len(alike)] {
			for j := range c.profiles {
				c.profiles[j].Picked = picked[s] || c.profiles[j].File == stdinName
			}
		}
		contents = contents[len(alike):]
	}
}
