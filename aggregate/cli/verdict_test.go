package cli

import (
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"gomon/aggregate/internal/analysis/diff"
	"gomon/internal/must"
	"gomon/monitor/prof"
)

// working gives each rank its milliseconds of work. For the rest of the wall time it waits for rank 0.
func working(wall, deviation int, work ...int) profileEdit {
	ms := func(n int) time.Duration { return time.Duration(n) * time.Millisecond }
	return func(p *prof.Profile) {
		inMPI := ms(wall - work[p.Rank%len(work)])
		p.Timing = &prof.Timing{Wall: ms(wall), MPI: inMPI, Threads: 1,
			Sites: []prof.Site{{Function: "MPI_Recv", Address: prof.Address{Object: prof.NoObject}, Calls: 1, Time: inMPI, Deviation: ms(deviation)}}}
		if p.Rank != 0 {
			p.Timing.Waits = []prof.Wait{{Peer: 0, Time: inMPI}}
		}
	}
}

func enterTimedRuns(t *testing.T, a profileEdit, b ...profileEdit) {
	t.Helper()
	enterRuns(t, append(b, func(p *prof.Profile) { p.Run.Job = "j2" })...)
	writeJob(t, 4, a)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func TestDiffStartsWithTheVerdict(t *testing.T) {
	oneBusy, even := working(8000, 0, 8000, 0, 0, 0), working(2500, 0, 2000)
	for want, runs := range map[string][2]profileEdit{
		"B is faster: 2.50 s against 8.00 s (-68.8%), because the load is now spread more evenly.":                                         {oneBusy, even},
		"B is slower: 8.00 s against 2.50 s (+220.0%), because the load is now spread less evenly.":                                        {even, oneBusy},
		"B is slower: 3.50 s against 2.50 s (+40.0%), because communication takes more time.":                                              {even, working(3500, 0, 2000)},
		"B is faster: 1.50 s against 2.50 s (-40.0%), because the ranks spend less time outside MPI.":                                      {even, working(1500, 0, 1000)},
		"B is slower: 10.0 s against 8.00 s (+25.0%), because communication takes more time, although the load is now spread more evenly.": {oneBusy, working(10000, 0, 2000)},
		"B is slower: 3.50 s against 2.50 s (+40.0%).":                                                                                     {even, working(3500, 500, 2000)}, // the margins hide the cause
		"No clear change in time: 2.60 s against 2.50 s (+4.0%).":                                                                          {even, working(2600, 0, 2000)},
		"The runs are too short to judge: 60.0 ms against 20.0 ms (+200.0%).":                                                              {working(20, 0, 10), working(60, 0, 10)},
		"Whether B is faster is unknown: time was not measured in B.":                                                                      {even, func(*prof.Profile) {}},
	} {
		enterTimedRuns(t, runs[0], runs[1])
		equal(t, firstLine(monagg(t, "diff prof b", 0)), want)
	}

	enterTimedRuns(t, oneBusy, even, during(1, func(p *prof.Profile) { p.Run.Host = "far" }, 0, 1, 2))
	contains(t, squeezed(monagg(t, "diff --kind p2p prof b", 0)), "Time outside MPI 2.00 s 2.00 s =", "Lost to uneven load 6.00 s 0 s -6.00 s",
		"MPI_Recv at an unknown place 6.00 s 500 ms -5.50 s", "waiting for rank 0 6.00 s 375 ms -5.62 s", "off its node 0 B 21 B from 0")
	var report struct{ Time *diff.Times }
	must.Succeed(t, json.Unmarshal([]byte(monagg(t, "diff --format json prof b", 0)), &report))
	if got := report.Time; got.Speed != diff.Faster || math.Abs(got.Work.B.Seconds+got.Imbalance.B.Seconds+got.Communication.B.Seconds-2.5) > 1e-9 {
		t.Errorf("%+v", got)
	}

	enterTimedRuns(t, oneBusy, even, func(p *prof.Profile) { p.Phase.Flags |= prof.CutShort })
	contains(t, firstLine(monagg(t, "diff prof b", 0, "cut-short")), "Whether B is faster is unknown")
}

func TestNoPercentageOfAlmostNothing(t *testing.T) {
	enterRuns(t, during(0, sending(prof.P2P, prof.WorldComm, 1, 1<<20, 940), 0))
	text := monagg(t, "diff --kind p2p --fail-above 5 a b", 1, gateFailed)
	contains(t, squeezed(text), "p2p 185 985,661,625 from almost 0 47 987 21 times")
	if n := strings.Count(text, "%"); n != 1 {
		t.Errorf("%d percentages, want only the limit:\n%s", n, text)
	}
}

func TestGateOnTime(t *testing.T) {
	const gate = "diff prof b --fail-above-time "
	enterTimedRuns(t, working(3000, 0, 2000), working(3200, 0, 2000))
	contains(t, monagg(t, gate+"20%", 0), "Gate: PASS")
	monagg(t, gate+"19.9% --fail-above 0", 1, gateFailed, "time in MPI rose by more than 19.9% (from 1.00 s to 1.20 s per rank)")
	contains(t, monagg(t, gate+"10 --format json", 1, gateFailed), `"metrics":[],"result":"fail","rises":[],"time":{"limit_percent":10,"result":"fail"`)
	monagg(t, "diff prof b --fail-above 0", 0)

	enterTimedRuns(t, working(3000, 0, 2000), working(3200, 50, 2000))
	monagg(t, gate+"10%", 2, gateInconclusive, "within its margins")
	monagg(t, gate+"1%", 1, gateFailed)

	enterTimedRuns(t, working(3000, 0, 2999), working(3000, 0, 2995))
	contains(t, monagg(t, gate+"10%", 0), "too little to judge")

	enterTimedRuns(t, working(3000, 0, 2000))
	monagg(t, gate+"10% --allow-partial --fail-above 0", 2, gateInconclusive, "not measured in B")
	enterTimedRuns(t, working(3000, 0, 2000), during(0, sending(prof.P2P, prof.WorldComm, 1, 8, 1), 0))
	monagg(t, gate+"10% --fail-above 0", 1, gateFailed)
}

func TestDiffWarnsOfTheSameRun(t *testing.T) {
	enterHistory(t)
	writeJob(t, 4, working(3000, 0, 2000))
	monagg(t, "history add prof", 0)
	for _, paths := range []string{"prof prof", "@latest prof", "prof/output prof"} {
		contains(t, monagg(t, "diff --fail-above 0 "+paths, 0, "the very same run"), "PASS")
	}
	monagg(t, "diff prof/phase_1 prof/phase_2", 0)
	writeJob(t, 4, working(3000, 0, 2000), func(p *prof.Profile) { p.Run.Start = p.Run.Start.Add(-time.Hour) })
	monagg(t, "diff @latest prof", 0)
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	const markup = "`|@all\n```<b>"
	enterTimedRuns(t, working(3000, 0, 2000), working(4000, 0, 2000), func(p *prof.Profile) {
		p.Run.Command, p.Timing.Objects, p.Timing.Sites[0].Object = markup, []prof.Object{{Path: markup}}, 0
	})
	text := monagg(t, "diff --format markdown --fail-above-time 5 prof b", 1, gateFailed)
	contains(t, text, "**B is slower: 4.00 s", "Gate: **FAIL**", "| Time in MPI | 1.00 s | 2.00 s | +1.00 s |\n", "`MPI_Recv` at `", `\x60|@all\n\x60\x60\x60<b>`)
	before, rest, _ := strings.Cut(text, "\n```\n")
	_, after, _ := strings.Cut(rest, "\n```\n")
	equal(t, after, "\n</details>\n")
	if strings.Contains(before, "@all") {
		t.Errorf("a name outside the code:\n%s", before)
	}
	enterRuns(t, func(p *prof.Profile) { p.Phase.Prefix, p.Phase.Flags = p.Phase.Prefix+markup, prof.Lossy })
	contains(t, monagg(t, "diff --format markdown a b", 0, "lossy"), "Warning: `B: the whole run (prof/output"+`\x60\x7c@all\n\x60\x60\x60<b>) is lossy`)
}

func TestMarkdownShowsOnlyTheProgramsName(t *testing.T) {
	enterRuns(t, func(p *prof.Profile) {
		p.Run.Job, p.Run.Command = "", fmt.Sprint("/home/ada/solver --password=hunter", p.Rank)
	})
	text := monagg(t, "diff --format markdown --details a b", 0, "commands differ")
	contains(t, text, ": solver\n")
	if strings.Contains(text, "hunter") || strings.Contains(text, "/ada") {
		t.Errorf("more than the name:\n%s", text)
	}
}

func TestTrendShowsTime(t *testing.T) {
	enterHistory(t)
	for _, edits := range [][]profileEdit{nil, {working(8000, 0, 6000)}, {working(4000, 100, 2000)}} {
		writeJob(t, 3, edits...)
		monagg(t, "history add prof", 0)
	}
	contains(t, squeezed(monagg(t, "history trend", 0)), "Time In MPI", "3 ? ?", "3 8.00 s 25.0%", "3 4.00 s 50 ± 8%")
	contains(t, monagg(t, "history trend --format json", 0), `"wall": 24,`)
	equal(t, firstLine(monagg(t, "history trend --format csv", 0)), "name,start,ranks,bytes,msgs,change_percent,flags")
}
