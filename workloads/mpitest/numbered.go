package mpitest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"gomon/internal/must"
	"gomon/monitor/prof"
)

// NumberedPhases loads the phases under a prefix such as "prof/phase_", in the
// order of their numbers. A timed phase that came late leaves a gap in those.
func (r *Result) NumberedPhases(t testing.TB, prefix string) []Phase {
	t.Helper()
	start, end := filepath.Join(r.Dir, prefix), ".0.prof"
	paths, err := filepath.Glob(start + "*" + end)
	must.Succeed(t, err)
	numbers := make([]int, len(paths))
	for i, path := range paths {
		numbers[i], err = strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(path, start), end))
		must.Succeed(t, err)
	}
	slices.Sort(numbers)
	phases := make([]Phase, len(numbers))
	for i, number := range numbers {
		phases[i] = r.Phase(t, fmt.Sprint(prefix, number))
		if got := phases[i][0].Phase.Index; got != number {
			t.Errorf("%s%d says that it is phase %d", prefix, number, got)
		}
	}
	return phases
}

// ExpectSumOf checks that the phases add up to this whole run, and that only
// the last says that it is the last.
func (p Phase) ExpectSumOf(t testing.TB, phases []Phase) {
	t.Helper()
	sum := Counts{}
	for i, phase := range phases {
		for pair, v := range phase.Counts("EISRC") {
			sum.Add(pair.Letter, pair.Rank, pair.Peer, v.Bytes, v.Msgs)
		}
		if got := phase[0].Phase; (got.Flags&prof.Last != 0) != (i == len(phases)-1) {
			t.Errorf("phase %d of %d is %+v", i+1, len(phases), got)
		}
	}
	sum.Expect(t, p.Counts("EISRC"))
}
