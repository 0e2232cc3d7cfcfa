package tidy

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"gomon/aggregate"
	"gomon/aggregate/internal/source"
	"gomon/aggregate/internal/usage"
	"gomon/monitor/prof"
)

func timesByRank(phase *aggregate.Phase) map[int]aggregate.RankTime {
	times := map[int]aggregate.RankTime{}
	for _, t := range phase.RankTimes() {
		times[t.Rank] = t
	}
	return times
}

// secondsOf returns the cells for the time of some of a rank's calls, and for its error.
func secondsOf(c usage.Cost, rank aggregate.RankTime) (seconds, margin any) {
	took, off := c.Time, c.Margin()
	if rank.ThreadTime > 0 {
		took, off = aggregate.Bounded(took, off, rank.ThreadTime)
	}
	return known(took, c.Timed), known(off, c.Timed)
}

func ranks(w *writer, phase *aggregate.Phase) {
	times := timesByRank(phase)
	for rank, profiles := range usage.Ranks(phase) {
		t, timed := times[rank]
		if !timed {
			for _, p := range profiles {
				t.Wall += p.Wall()
			}
		}
		w.row(rank, profiles[0].Run.Host, known(t.Wall, timed || t.Wall > 0), known(t.MPI, timed), known(t.Margin, timed), known(t.Stopped, timed))
	}
}

func functions(w *writer, phase *aggregate.Phase) {
	times := timesByRank(phase)
	for rank, profiles := range usage.Ranks(phase) {
		for _, f := range profiles.Functions() {
			seconds, margin := secondsOf(f.Cost, times[rank])
			w.row(rank, f.Name, f.Calls, f.Bytes, seconds, margin)
		}
	}
}

func lineOf(f source.Frame) any { return known(f.Line, f.Line > 0) }

func offsetOf(l source.Location) any { return known(fmt.Sprintf("%#x", l.Offset), l.Object != "") }

func sites(w *writer, phase *aggregate.Phase) {
	times := timesByRank(phase)
	for rank, profiles := range usage.Ranks(phase) {
		for _, s := range profiles.Sites() {
			l := w.Source.Locate(s.Object, s.Offset)
			caller := l.Caller()
			seconds, margin := secondsOf(s.Cost, times[rank])
			w.row(rank, s.Function, caller.Function, caller.File, lineOf(caller),
				s.Calls, s.Bytes, seconds, margin, l.Object, offsetOf(l), l.String())
		}
	}
}

func stacks(w *writer, phase *aggregate.Phase) {
	for rank, profiles := range usage.Ranks(phase) {
		for _, s := range profiles.SitesWithStacks() {
			site := w.Source.Locate(s.Object, s.Offset)
			times := map[route]time.Duration{} // an unrolled loop gives many stacks that read alike
			for _, stack := range s.Stacks {
				if stack.Time > 0 {
					times[routeOf(site, stack.Frames, w.Source)] += stack.Time
				}
			}
			caller := site.Caller()
			for _, r := range slices.SortedFunc(maps.Keys(times), func(a, b route) int {
				return cmp.Or(cmp.Compare(times[b], times[a]), cmp.Compare(a.text, b.text), cmp.Compare(a.outer.File, b.outer.File))
			}) {
				w.row(rank, s.Function, caller.Function, caller.File, lineOf(caller), r.outer.Function, r.outer.File, lineOf(r.outer),
					times[r], site.Object, offsetOf(site), r.text)
			}
		}
	}
}

// route is a stack as the table shows it.
type route struct {
	outer source.Frame
	text  string
}

func routeOf(site source.Location, frames []usage.Address, resolver *source.Resolver) route {
	steps := site.Steps()
	for _, a := range frames {
		if steps[len(steps)-1].Caller().Function == "main" { // the rest is the C library's
			break
		}
		steps = append(steps, resolver.Locate(a.Object, a.Offset).Steps()...)
	}
	r := route{text: steps[0].String()}
	for _, step := range steps[1:] {
		r.text += " < " + step.String()
	}
	if len(steps) > 1 {
		r.outer = steps[1].Caller()
	}
	return r
}

func waits(w *writer, phase *aggregate.Phase) {
	type key struct {
		rank, peer int
		kind       prof.Kind
	}
	sums, candidates := map[key]time.Duration{}, map[key][]int{}
	for wait := range phase.EachWait() {
		if w.admits(wait.Kind) {
			k := key{wait.Rank, max(wait.Peer, prof.Foreign), wait.Kind} // all that are no world rank share a row
			if sums[k] += wait.Time; wait.Candidates != nil {
				candidates[k] = slices.AppendSeq(candidates[k], wait.Candidates.Ranks())
			}
		}
	}
	for _, k := range slices.SortedFunc(maps.Keys(sums), func(a, b key) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.peer, b.peer), cmp.Compare(a.kind, b.kind))
	}) {
		slices.Sort(candidates[k])
		var among []string
		for _, rank := range slices.Compact(candidates[k]) {
			among = append(among, strconv.Itoa(rank))
		}
		w.row(k.rank, known(k.peer, k.peer >= 0), k.kind.String(), sums[k], known(strings.Join(among, " "), among != nil))
	}
}
