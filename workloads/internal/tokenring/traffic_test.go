package tokenring

import (
	"math/rand/v2"
	"runtime"
	"testing"

	"gomon/monitor/prof"
	"gomon/workloads/internal/traffic"
	"gomon/workloads/mpitest"
)

func TestTrafficOnFourRanks(t *testing.T) {
	plans := Traffic(4, Options{})
	mpitest.Phase(plans[0]).ExpectRows(t, "E 0 1 108 27; E 1 2 104 26; E 2 3 104 26; E 3 0 104 26")
	mpitest.Phase(plans[1]).ExpectRows(t, "E 1 3 208 52; E 3 1 204 51; C 0 2 20480 1; C 2 0 20480 1")
	mpitest.Phase(plans[2]).ExpectRows(t, `
		S 0 1 122880 3; S 1 2 40960 1; S 1 0 0 1; R 1 0 40960 1
		S 2 3 122880 3; S 3 0 40960 1; S 3 2 0 1; R 3 2 40960 1
		C 0 1 0 2; C 0 2 0 2; C 0 3 0 2; C 1 0 0 2; C 1 2 0 2; C 1 3 0 2
		C 2 0 0 2; C 2 1 0 2; C 2 3 0 2; C 3 0 0 2; C 3 1 0 2; C 3 2 0 2`)
}

func TestTrafficTotals(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		ranks := 4 + random.Uint64N(100)
		odd, even := ranks/2, (ranks+1)/2
		plans := Traffic(int(ranks), Options{})
		for _, c := range []struct {
			phase   int
			letters string
			bytes   uint64
		}{
			{1, "E", 4 * (26*ranks + 1)},
			{2, "E", 4 * (51*odd + 1)},
			{2, "C", 4 * (10240 / even) * even * (even - 1)},
			{3, "SR", 40960 * (3*even + 2*odd)},
		} {
			var total prof.Volume
			for _, v := range mpitest.Phase(plans[c.phase-1]).Counts(c.letters) {
				total.Add(v)
			}
			if total.Bytes != c.bytes {
				t.Errorf("%d ranks, phase %d, %s: got %d bytes, want %d", ranks, c.phase, c.letters, total.Bytes, c.bytes)
			}
		}
	}
}

// Every rank of monbench check does this, so it must not grow as the job's square.
func TestOneRankOfALargeJobIsCheap(t *testing.T) {
	const ranks, bytesPerRank = 2048, 8 << 10
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	plan := traffic.NewRankPlan(ranks, 0)
	Plan(plan.World(), Options{})
	tally := traffic.TallyOf(plan[:1])
	runtime.ReadMemStats(&after)
	if got := tally[traffic.Key{What: "MPI_Alltoall"}]; got != (prof.Volume{Bytes: 1023 * 40, Msgs: 1}) {
		t.Errorf("the all-to-all is %+v, want 10 integers for each of 1,023 peers", got)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > ranks*bytesPerRank {
		t.Errorf("allocated %d bytes for %d ranks", allocated, ranks)
	}
}
