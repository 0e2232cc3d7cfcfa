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
	"gomon/aggregate/internal/analysis/waits"
	"gomon/aggregate/internal/source"
	"gomon/aggregate/internal/units"
)

// secondsOf returns the cells for the time of some of a rank's calls, and for its error.
func secondsOf(c aggregate.Cost, rank aggregate.RankTime) (seconds, margin any) {
	took, off := c.Within(rank)
	return known(took, c.Timed), known(off, c.Timed)
}

func ranks(w *writer, phase *aggregate.Phase) {
	for rank := range phase.Ranks() {
		t, timed := rank.Time(), rank.Timed()
		row := []any{t.Rank, t.Host, known(t.Wall, timed || t.Wall > 0), known(t.MPI, timed), known(t.Margin, timed), known(t.Stopped, timed)}
		for _, m := range w.Measures {
			value, isKnown := rank.Measured(m)
			row = append(row, known(units.Number(m, value), isKnown))
		}
		w.row(row...)
	}
}

func functions(w *writer, phase *aggregate.Phase) {
	for rank := range phase.Ranks() {
		t := rank.Time()
		for _, f := range rank.Functions() {
			seconds, margin := secondsOf(f.Cost, t)
			w.row(t.Rank, f.Function, f.Calls, f.Bytes, seconds, margin)
		}
	}
}

func lineOf(f source.Frame) any { return known(f.Line, f.Line > 0) }

func offsetOf(l source.Location) any { return known(fmt.Sprintf("%#x", l.Offset), l.Object != "") }

func sites(w *writer, phase *aggregate.Phase) {
	for rank := range phase.Ranks() {
		t := rank.Time()
		for _, s := range rank.Sites() {
			l := w.Source.Locate(s.Object, s.Offset)
			caller := l.Caller()
			seconds, margin := secondsOf(s.Cost, t)
			w.row(rank.Number(), s.Function, caller.Function, caller.File, lineOf(caller),
				s.Calls, s.Bytes, seconds, margin, l.Object, offsetOf(l), l.String())
		}
	}
}

func stacks(w *writer, phase *aggregate.Phase) {
	for rank := range phase.Ranks() {
		for _, s := range rank.SitesWithStacks() {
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
				w.row(rank.Number(), s.Function, caller.Function, caller.File, lineOf(caller), r.outer.Function, r.outer.File, lineOf(r.outer),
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

func routeOf(site source.Location, frames []aggregate.Address, resolver *source.Resolver) route {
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

func waiting(w *writer, phase *aggregate.Phase) {
	for _, wait := range waits.Of(phase).ByPeer() {
		var among []string
		for rank := range wait.Candidates.Ranks() {
			among = append(among, strconv.Itoa(rank))
		}
		if w.kinds().Has(wait.Kind) {
			w.row(wait.Rank, known(wait.Peer, wait.Peer >= 0), wait.Kind.String(), wait.Time, strings.Join(among, " "))
		}
	}
}
