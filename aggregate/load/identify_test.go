package load_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gomon/aggregate/internal/runtest"
	"gomon/aggregate/internal/units"
	"gomon/monitor/prof"
)

func TestRunsAreToldApart(t *testing.T) {
	// life is a rank of a world of three that starts at a given millisecond and lasts for 100.
	type life struct {
		rank, start        int
		job, host, command string
	}
	for name, c := range map[string]struct {
		lives []life
		want  []string // the ranks of each run, oldest first
	}{
		"one run":              {[]life{{0, 0, "", "a", "x"}, {1, 5, "", "a", "x"}, {2, 900, "", "a", "x"}}, []string{"0-2"}},
		"several programs":     {[]life{{0, 0, "", "a", "x"}, {1, 5, "", "a", "y"}, {2, 9, "", "a", "y"}}, []string{"0-2"}},
		"clocks that differ":   {[]life{{0, 0, "", "a", "x"}, {1, 20e3, "", "b", "x"}, {2, 20e3, "", "b", "x"}}, []string{"0-2"}},
		"other job":            {[]life{{0, 5, "k", "a", "x"}, {1, 5, "k", "a", "x"}, {2, 0, "j", "a", "x"}}, []string{"2", "0,1"}},
		"left from before":     {[]life{{0, 9e3, "", "a", "x"}, {1, 9e3, "", "a", "x"}, {2, 0, "", "a", "x"}}, []string{"2", "0,1"}},
		"one batch job":        {[]life{{0, 9e3, "pbs:7", "a", "x"}, {1, 9e3, "pbs:7", "a", "x"}, {2, 0, "pbs:7", "a", "x"}}, []string{"2", "0,1"}},
		"job id used again":    {[]life{{0, 9e7, "j", "a", "x"}, {1, 9e7, "j", "a", "x"}, {2, 0, "j", "a", "x"}}, []string{"2", "0,1"}},
		"rank that comes back": {[]life{{2, 0, "j", "a", "x"}, {0, 400, "j", "a", "x"}, {1, 401, "j", "a", "x"}, {2, 402, "j", "a", "x"}}, []string{"2", "0-2"}},
		"side by side": {[]life{{0, 0, "", "a", "x"}, {0, 1, "", "a", "y"}, {1, 2, "", "a", "x"},
			{1, 3, "", "a", "y"}, {2, 4, "", "a", "x"}, {2, 5, "", "a", "y"}}, []string{"0-2", "0-2"}},
	} {
		t.Run(name, func(t *testing.T) {
			var profiles []*prof.Profile
			for _, l := range c.lives {
				p := runtest.Blank(l.rank, 3)
				p.Run.Job, p.Run.Host, p.Run.Command = l.job, l.host, l.command
				p.Run.Start = runtest.Epoch.Add(time.Duration(l.start) * time.Millisecond)
				p.Phase.End = p.Run.Start.Add(100 * time.Millisecond)
				profiles = append(profiles, p)
			}
			var got []string
			for _, run := range runtest.Load(t, profiles...) {
				var ranks prof.Group
				for _, p := range run.Whole.Profiles {
					ranks.Append(p.Rank)
				}
				got = append(got, units.List(ranks))
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestPhaseOrderAndMissingRanks(t *testing.T) {
	written := func(rank, index int, flags prof.Flags) *prof.Profile {
		p := runtest.Blank(rank, 3)
		p.Phase.Index, p.Phase.Flags = index, flags
		return p
	}
	run := runtest.Load(t, written(0, 10, prof.Last), written(0, 2, 0), written(1, 2, prof.Last), written(2, 2, 0),
		written(0, 1, 0), written(2, 1, 0), written(0, 0, 0))[0]
	var got []string
	for _, p := range run.All() {
		got = append(got, fmt.Sprintf("%d lacks %s", p.Index, units.List(p.Missing)))
	}
	if diff := cmp.Diff([]string{"1 lacks 1", "2 lacks ", "10 lacks 2", "0 lacks 1,2"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestWorldsAreNeverOneRun(t *testing.T) {
	for name, change := range map[string]func(*prof.Run){
		"Slurm job": func(r *prof.Run) { r.SlurmJob = "8" },
		"restart":   func(r *prof.Run) { r.SlurmRestart = "1" },
		"launch":    func(r *prof.Run) { r.Launch = "0badcafe" },
	} {
		a, b, c := runtest.Blank(0, 3), runtest.Blank(1, 3), runtest.Blank(2, 3)
		a.Run.SlurmJob, b.Run.SlurmJob, c.Run.SlurmJob = "7", "7", "7"
		b.Run.SlurmStep = "0"
		change(&c.Run)
		if runs := runtest.Load(t, a, b, c); len(runs) != 2 || len(runs[0].Whole.Profiles)*len(runs[1].Whole.Profiles) != 2 {
			t.Errorf("another %s: got %d runs, want one of two ranks and one of one", name, len(runs))
		}
	}
}
