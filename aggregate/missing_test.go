package aggregate_test

import (
	"math/rand/v2"
	"testing"

	"gomon/aggregate"
	"gomon/aggregate/internal/runtest"
	"gomon/monitor/prof"
)

func TestMissingRanksAgreeWithARollCall(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 3))
		size, share := 2+r.IntN(30), r.Float64()
		var profiles []*prof.Profile
		var want [4]prof.Group // of the sum, and of each phase
		for rank := range size {
			ended, missed := false, false
			for index := 1; index < len(want) && !ended; index++ {
				if rank != size/2 && r.Float64() > share {
					want[index].Append(rank)
					missed = true
					continue
				}
				p := runtest.Blank(rank, size)
				if p.Phase.Index, ended = index, rank != size/2 && r.IntN(4) == 0; ended {
					p.Phase.Flags = prof.Last
				}
				profiles = append(profiles, p)
			}
			if missed {
				want[0].Append(rank)
			}
		}
		run := runtest.Load(t, profiles...)[0]
		for i, phase := range append([]*aggregate.Phase{run.Total()}, run.Phases...) {
			if got := phase.Missing.String(); got != want[i].String() {
				t.Errorf("seed %d: %s lacks %s, want %s", seed, phase.Title(), got, want[i])
			}
		}
	}
}

func TestOneRankOfAHugeWorld(t *testing.T) {
	var profiles []*prof.Profile
	for index := range 2000 {
		p := runtest.Blank(5, prof.MaxRanks)
		p.Phase.Index, p.Phase.Flags = index+1, prof.Compact
		profiles = append(profiles, p)
	}
	if got, want := runtest.Load(t, profiles...)[0].Total().Missing.String(), "0-4,6-16777215"; got != want {
		t.Errorf("missing: %s, want %s", got, want)
	}
}
