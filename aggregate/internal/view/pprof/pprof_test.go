package pprof

import (
	"bytes"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"gomon/aggregate"
	"gomon/aggregate/internal/source"
	"gomon/monitor/prof"
)

func TestLargeProfilesLoseLabelsAndKeepTotals(t *testing.T) {
	const sites = 100
	timing := &prof.Timing{Objects: []prof.Object{{Path: "gone"}}}
	for i := range uint64(sites) {
		timing.Sites = append(timing.Sites, prof.Site{Function: "MPI_Send", Address: prof.Address{Offset: i}, Calls: 1, Bytes: 2, Time: 3})
	}
	const many = MaxLabelled/sites + 1
	for _, test := range []struct {
		ranks, phases, labels int
		note                  string
	}{{1, many, 1, "by phase"}, {many, 1, 0, "by rank and phase"}} {
		var phases []*aggregate.Phase
		for i := range test.phases {
			phases = append(phases, &aggregate.Phase{Index: i + 1, Size: test.ranks})
			for rank := range test.ranks {
				phases[i].Profiles = append(phases[i].Profiles, aggregate.Profile{Profile: &prof.Profile{Rank: rank, Timing: timing}})
			}
		}
		var out bytes.Buffer
		var note string
		if err := Write(&out, phases, source.NewResolver(nil, func(string) {}), func(text string) { note = text }); err != nil {
			t.Fatal(err)
		}
		p, err := profile.Parse(&out)
		if err != nil || len(p.Sample) != sites || !strings.Contains(note, test.note) {
			t.Fatalf("%+v: error %v, note %q", test, err, note)
		}
		for _, s := range p.Sample {
			if [3]int64(s.Value) != [3]int64{many, 2 * many, 3 * many} || len(s.NumLabel) != test.labels {
				t.Fatalf("%+v: values %v, labels %v", test, s.Value, s.NumLabel)
			}
		}
	}
}
