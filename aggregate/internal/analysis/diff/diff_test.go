package diff

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gomon/aggregate"
	"gomon/aggregate/load"
	"gomon/monitor/prof"
)

// wholeRun returns a run whose ranks have the given flows in the world.
func wholeRun(t *testing.T, size int, flows func(rank int) []prof.Flow) Side {
	t.Helper()
	world := prof.Group{{Count: size, Step: 1}}
	var profiles []aggregate.Profile
	for rank := range size {
		p := &prof.Profile{Version: 1, Rank: rank, Run: prof.Run{Size: size, Job: "j"}, Observed: aggregate.App.Kinds(),
			Comms: []prof.Comm{{ID: prof.WorldComm, Members: world}}, Flows: flows(rank)}
		p.Normalize()
		profiles = append(profiles, aggregate.Profile{Profile: p})
	}
	runs, err := load.Loader{Warn: t.Errorf}.Runs(profiles)
	if err != nil {
		t.Fatal(err)
	}
	return Side{Run: runs[0]}
}

func flow(kind prof.Kind, peer int, bytes, msgs uint64) prof.Flow {
	return prof.Flow{Kind: kind, Comm: prof.WorldComm, Peer: peer, Volume: prof.Volume{Bytes: bytes, Msgs: msgs}}
}

func judge(t *testing.T, a, b Side, limit string) *Report {
	t.Helper()
	report, err := Compare(a, b, Options{})
	if err != nil {
		t.Fatal(err)
	}
	percent, err := ParseLimit(limit)
	if err != nil {
		t.Fatal(err)
	}
	report.Judge(Gate{Limit: percent})
	return report
}

func TestLimitIsExact(t *testing.T) {
	for _, c := range []struct {
		a, b  uint64
		limit string
		want  Result
	}{
		{100, 107, "7%", Pass}, {100, 108, "7%", Fail}, {1000, 1001, "0.1", Pass}, {1000, 1001, ".099 %", Fail},
		{1 << 62, 1<<62 + 1, "0", Fail}, {5, 5, "0", Pass}, {5, 0, "0", Pass}, {0, 1, "1000000%", Fail}, {100, 111, "010", Fail}, {100, 110, "010", Pass},
	} {
		run := func(bytes uint64) Side {
			return wholeRun(t, 1, func(int) []prof.Flow { return []prof.Flow{flow(prof.P2P, 0, bytes, 1)} })
		}
		if got := judge(t, run(c.a), run(c.b), c.limit).Gate.Result; got != c.want {
			t.Errorf("%d to %d at %s: %s, want %s", c.a, c.b, c.limit, got, c.want)
		}
	}
	for _, bad := range []string{"", "%", "-1%", "NaN", "1e9", "1/2", "0x10", "5%%", "5,5%"} {
		if _, err := ParseLimit(bad); err == nil {
			t.Errorf("took %q", bad)
		}
	}
}

// The answers come from full matrices, filled in peer by peer.
func TestAgreesWithFullMatrices(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 1))
	for range 300 {
		size := 2 + random.IntN(4)
		cells, named := map[link]*Change{}, map[link]bool{}
		var sums [prof.NumKinds][2]prof.Volume
		var sides [2]Side
		for side := range sides {
			sides[side] = wholeRun(t, size, func(rank int) (flows []prof.Flow) {
				for range random.IntN(4) {
					f := flow(prof.Kind(random.IntN(3)), (rank+1+random.IntN(size-1))%size, random.Uint64N(3), 1+random.Uint64N(2))
					if f.Kind != prof.P2P {
						f.Dir = prof.Direction(random.IntN(2))
					}
					if f.Kind == prof.Coll && random.IntN(2) == 0 {
						f.Peer = prof.AllPeers - random.IntN(2)
					}
					flows = append(flows, f)
					for peer := range size {
						if peer != f.Peer && (f.Peer != prof.AllPeers || peer == rank) && (f.Peer != prof.HigherPeers || peer <= rank) {
							continue
						}
						key := link{src: int32(rank), dst: int32(peer), kind: f.Kind}
						if f.Dir == prof.In {
							key.src, key.dst = key.dst, key.src
						}
						if cells[key] == nil {
							cells[key] = &Change{}
						}
						cells[key].side(side).Include(f.Volume, 1)
						sums[f.Kind][side].Add(f.Volume)
						named[key] = named[key] || !f.Uniform()
					}
				}
				return flows
			})
		}
		want, got := map[string]string{}, map[string]string{}
		for key, change := range cells {
			if named[key] && change.A != change.B {
				want[fmt.Sprint(key.src, key.dst, key.kind)] = fmt.Sprint(*change, change.A.IsZero(), change.B.IsZero())
			}
		}
		report := judge(t, sides[0], sides[1], "0")
		for _, p := range report.Total.Pairs {
			got[fmt.Sprint(p.Src, p.Dst, " ", p.Kind)] = fmt.Sprint(p.Change, p.Status == New, p.Status == Vanished)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Fatalf("pairs (-want +got):\n%s", diff)
		}
		rose := slices.ContainsFunc(sums[:], func(v [2]prof.Volume) bool { return v[1].Bytes > v[0].Bytes || v[1].Msgs > v[0].Msgs })
		if (report.Gate.Result == Fail) != rose {
			t.Fatalf("%s for %v", report.Gate.Result, sums)
		}
	}
}

func TestUniformCollectivesAreNotExpanded(t *testing.T) {
	const size = 1 << 15
	run := func(bytes uint64) Side {
		return wholeRun(t, size, func(rank int) []prof.Flow {
			return []prof.Flow{flow(prof.P2P, (rank+1)%size, 8, 1), flow(prof.Coll, prof.AllPeers, bytes, 1)}
		})
	}
	a, b := run(1<<40), run(1<<41)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	report := judge(t, a, b, "99%")
	runtime.ReadMemStats(&after)
	if perRank := (after.TotalAlloc - before.TotalAlloc) / size; perRank > 4096 {
		t.Errorf("allocated %d bytes for each rank", perRank)
	}
	// 2^41 * 2^15 * (2^15 - 1)
	if rises := report.Gate.Rises; len(rises) != 1 || rises[0].B.String() != "2361111183840784678912" || len(report.Total.Pairs) > 0 {
		t.Errorf("rises %v, and %d pairs", rises, len(report.Total.Pairs))
	}
}

func TestMatchPhases(t *testing.T) {
	phases := func(namesAndPrefixes ...string) (list []*aggregate.Phase) {
		for pair := range slices.Chunk(namesAndPrefixes, 2) {
			list = append(list, &aggregate.Phase{Index: len(list) + 1, Name: pair[0], Prefix: pair[1]})
		}
		return list
	}
	for want, runs := range map[string][2][]*aggregate.Phase{
		"0:1 1:2 2:3 ": {phases("step", "p_1", "step", "p_2"), phases("init", "p_1", "step", "p_2", "step", "p_3")},
		"2:1 1:2 ":     {phases("", "a/x", "", "a/y"), phases("", "b/y", "", "b/x")},
		"1:1 2:0 ":     {phases("", "x", "", "y"), phases("solve", "z")},
		"0:1 1:0 ":     {phases("io", "p_1"), phases("solve", "p_1")},
	} {
		got := ""
		for _, pair := range matchPhases(runs[0], runs[1]) {
			var numbers [2]int
			for side, phase := range pair {
				if phase != nil {
					numbers[side] = phase.Index
				}
			}
			got += fmt.Sprintf("%d:%d ", numbers[0], numbers[1])
		}
		if got != want {
			t.Errorf("matched %s, want %s", got, want)
		}
	}
}
