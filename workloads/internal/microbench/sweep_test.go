package microbench

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSteps(t *testing.T) {
	for name, c := range map[string]struct {
		sweep    Sweep
		messages int
		want     []Step
	}{
		"from empty":   {Sweep{0, 3, 7, 1000}, 1, []Step{{0, 7, 0}, {1, 7, 0}, {2, 7, 0}}},
		"no budget":    {Sweep{300, 600, 50, 0}, 1, []Step{{300, 50, 0}, {600, 50, 0}}},
		"budget":       {Sweep{25, 200, 15, 1000}, 2, []Step{{25, 15, 0}, {50, 10, 0}, {100, 5, 0}, {200, 4, 0}}},
		"never raised": {Sweep{8, 8, 2, 1}, 1, []Step{{8, 2, 0}}},
	} {
		if diff := cmp.Diff(c.want, c.sweep.steps(c.messages)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestPairs(t *testing.T) {
	for ranks, want := range map[int][]Pair{1: {{0, 0}}, 2: {{0, 1}}, 6: {{0, 1}, {2, 3}, {4, 5}}} {
		if diff := cmp.Diff(want, Pairs(ranks)); diff != "" {
			t.Errorf("%d ranks: %s", ranks, diff)
		}
	}
}
