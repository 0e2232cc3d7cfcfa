package diff

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gomon/aggregate"
	"gomon/monitor/prof"
)

type call struct {
	offset        uint64
	caller        string
	line, seconds int
}

// builds knows the calls of each build of a program.
type builds map[string][]call

func (b builds) Place(s aggregate.Site) aggregate.Place {
	for _, c := range b[s.Object.ID] {
		if c.offset == s.Offset {
			return aggregate.Place{Caller: c.caller, File: s.Object.ID + "/cg.c", Line: c.line, Text: fmt.Sprintf("%s:%d@%d", c.caller, c.line, c.offset)}
		}
	}
	return aggregate.Place{}
}

func timedRun(t *testing.T, build string, calls []call) Side {
	t.Helper()
	side := wholeRun(t, 1, func(int) []prof.Flow { return nil })
	timing := &prof.Timing{Wall: time.Minute, Objects: []prof.Object{{Path: "app", ID: build}}}
	for _, c := range calls {
		timing.Sites = append(timing.Sites, prof.Site{Function: "MPI_Recv", Address: prof.Address{Offset: c.offset}, Time: time.Duration(c.seconds) * time.Second})
	}
	side.Total().Profiles[0].Timing = timing
	return side
}

func TestSitesMatchAcrossBuilds(t *testing.T) {
	lines, bare := []call{{1, "solve", 10, 1}, {2, "solve", 12, 5}}, []call{{1, "", 0, 1}, {2, "", 0, 5}}
	for name, c := range map[string]struct {
		a, b   []call
		buildB string
		want   []string
	}{
		"moved lines":    {lines, []call{{2, "solve", 12, 1}, {1, "solve", 14, 2}}, "new", []string{"solve:14@1 5 2"}},
		"unrolled":       {lines, []call{{7, "solve", 10, 1}, {8, "solve", 12, 3}, {9, "solve", 12, 2}}, "new", nil},
		"one call more":  {lines, []call{{1, "solve", 10, 1}, {2, "solve", 12, 2}, {3, "solve", 14, 5}}, "new", []string{"any site in solve 6 8"}},
		"another caller": {lines[:1], []call{{1, "setup", 10, 2}}, "new", []string{"setup:10@1 0 2", "solve:10@1 1 0"}},
		"symbols only":   {lines, []call{{5, "solve", 0, 4}, {6, "solve", 0, 3}}, "new", []string{"any site in solve 6 7"}},
		"baseline gone":  {bare, []call{{1, "solve", 10, 5}, {2, "setup", 30, 3}}, "new", []string{"any site in rebuilt code 6 8"}},
		"one bare build": {bare, []call{{1, "", 0, 1}, {2, "", 0, 3}}, "old", []string{":0@2 5 3"}},
		"another branch": {lines[:1], lines[1:], "old", []string{"solve:12@2 0 5", "solve:10@1 1 0"}},
	} {
		known := builds{"old": c.a}
		known[c.buildB] = append(known[c.buildB], c.b...)
		report, err := Compare(timedRun(t, "old", c.a), timedRun(t, c.buildB, c.b), Options{Locator: known.Place})
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, s := range report.Time.Sites {
			got = append(got, fmt.Sprint(s.Where, " ", s.A.Seconds, " ", s.B.Seconds))
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
