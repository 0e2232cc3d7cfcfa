package placeview

import (
	"fmt"
	"strings"
	"testing"

	"gomon/aggregate/internal/analysis/place"
)

// planWith puts the ranks of each stretch on a host with its number in the name.
func planWith(name string, stretches []stretch) *place.Plan {
	p := &place.Plan{}
	for _, s := range stretches {
		for len(p.Machine.Nodes) <= s.node {
			p.Machine.Nodes = append(p.Machine.Nodes, place.Node{Name: fmt.Sprintf(name, len(p.Machine.Nodes))})
		}
		for range s.ranks {
			p.Seats = append(p.Seats, place.Seat{Node: s.node})
		}
	}
	return p
}

func warningsOf(t *testing.T, format func(*place.Plan) (Output, error), p *place.Plan) string {
	t.Helper()
	out, err := format(p)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(out.Warnings, "\n")
}

func TestMapsTooLongForHydra(t *testing.T) {
	for _, c := range []struct {
		count          int
		at             func(i int) stretch
		hydra, rankmap string // the length, if it is too long
	}{
		{1000, func(i int) stretch { return stretch{i, 8} }, "", ""},
		// "(vector)" and 8 bytes for each ",(0,1,2)"; in a host file, the first number is that of the line.
		{127, func(i int) stretch { return stretch{i % 2, 2 + i%2} }, "1168", ""},
		{128, func(i int) stretch { return stretch{i % 2, 2 + i%2} }, "1178", "1032"},
		{600, func(i int) stretch { return stretch{2 - i%3, 1} }, "", "1208"},
	} {
		stretches := make([]stretch, c.count)
		for i := range stretches {
			stretches[i] = c.at(i)
		}
		p := planWith("n%d", stretches)
		for _, format := range []struct{ got, want string }{{warningsOf(t, Hydra, p), c.hydra}, {warningsOf(t, Rankmap, p), c.rankmap}} {
			_, length, _ := strings.Cut(format.got, "takes up to ")
			if length, _, _ = strings.Cut(length, ";"); length != format.want {
				t.Errorf("%d stretches: got %q, want a length of %q", c.count, format.got, format.want)
			}
		}
	}
}

func TestSlurmWarnsOfPMI2(t *testing.T) {
	if got := warningsOf(t, Slurm, planWith("n%d", []stretch{{2, 2}, {0, 1}, {2, 1}})); !strings.Contains(got, "4 nodes, not 2") {
		t.Errorf("ranks that share a node: %q", got)
	}
	if got := warningsOf(t, Slurm, planWith("n%d", []stretch{{1, 1}, {0, 1}})); got != "" {
		t.Errorf("a rank on each node: %q", got)
	}
}

func TestSlurmWarnsOfDomains(t *testing.T) {
	for name, want := range map[string]bool{"n%d": false, "n%d.cluster": true} {
		if got := warningsOf(t, Slurm, planWith(name, []stretch{{0, 1}})); strings.Contains(got, "sinfo") != want {
			t.Errorf("%s: %q", name, got)
		}
	}
}
