package cli

import (
	"strings"
	"testing"
	"time"

	"gomon/monitor/prof"
)

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q in:\n%s", part, text)
		}
	}
}

// The first timer wrote these of steps.c, with a bound rank on each of two cores.
// By their own clocks, the ranks spent 5 to 7% of the steps in MPI.
func TestStoredProfilesOfTheFirstTimer(t *testing.T) {
	t.Chdir("testdata/tick-sampled")
	const warning = "an older gomon may have booked up to"
	text := squeezed(monagg(t, "--details balanced", 0, "no source lines"))
	contains(t, text, "2.21 s, 52 ± 5% in MPI", "Caution "+warning+" 52%", "Cause unknown: the times are too uncertain to judge")
	lacks(t, text, "Waiting for", "Small calls")

	text = monagg(t, "findings --format json late", 0, "no source lines")
	contains(t, text, `"findings":[{"kind":"imbalance","ranks":[1],"site":"MPI_Barrier at steps+`, `"seconds":0.500`)
	lacks(t, text, "},{")

	text = monagg(t, "diff --fail-above-time 1 balanced late", 2, "B: "+warning, gateInconclusive, "may have overstated it")
	equal(t, firstLine(text), "B is slower: 3.19 s against 2.21 s (+44.1%).")
	contains(t, squeezed(text), "500 ms +500 ms")
}

func tickSampled(p *prof.Profile) { p.Timing.TickSampled = true }

func TestBiasHidesOnlyWhatItCouldExplain(t *testing.T) {
	// A deviation of 10 ms stands for at most 0.2 s of ticks, and one of 60 ms for 7.2 s.
	enterTimedRuns(t, working(8000, 0, 8000), working(8000, 10, 8000, 2000, 2000, 2000), tickSampled)
	contains(t, squeezed(monagg(t, "--details b", 0)), "rank 0 sends late", "about 4.35 s", "Waiting for rank 0")
	monagg(t, "diff --fail-above-time 5 prof b", 1, gateFailed)

	enterTimedRuns(t, working(7000, 0, 7000), working(8000, 60, 8000, 2000, 2000, 2000), tickSampled)
	contains(t, monagg(t, "findings --format json b", 0), `"findings":[]`, `"inconclusive":"the times are too uncertain`)
	lacks(t, monagg(t, "diff --fail-above-time 5 prof b", 2, gateInconclusive), "because", "waiting for rank")

	// Pairs of ranks exchange long messages. One of each has ticks at the same site, which could be all its time.
	enterJob(t, 4, working(8000, 0, 4000), tickSampled, func(p *prof.Profile) {
		p.Timing.Waits = []prof.Wait{{Peer: p.Rank ^ 1, Time: p.Timing.MPI}}
		p.Timing.Sites[0].Deviation = time.Duration(p.Rank%2) * 60 * time.Millisecond
	})
	contains(t, monagg(t, "findings --format json prof", 0), `"findings":[]`)
}
