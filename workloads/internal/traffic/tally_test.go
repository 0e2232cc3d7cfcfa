package traffic

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"gomon/monitor/prof"
)

// Equal totals must not hide messages of the wrong sizes.
func TestDiffSeesHistograms(t *testing.T) {
	got, want := NewPlan(2), NewPlan(2)
	got.World().Send("MPI_Send", 0, 1, 4, 2)
	want.World().Send("MPI_Send", 0, 1, 0, 1)
	want.World().Send("MPI_Send", 0, 1, 8, 1)
	if diff := cmp.Diff([]string{
		"rank 0, p2p to 1 on [0-1], size bucket 0: got 0 bytes in 0, want 0 in 1",
		"rank 0, p2p to 1 on [0-1], size bucket 3: got 0 bytes in 2, want 0 in 0",
		"rank 0, p2p to 1 on [0-1], size bucket 4: got 0 bytes in 0, want 0 in 1",
	}, Diff(TallyOf(got), TallyOf(want))); diff != "" {
		t.Error(diff)
	}
}

func TestUniformFlowEqualsItsPeers(t *testing.T) {
	plan := NewPlan(6)
	odd, _ := plan.World().Split(func(rank int) bool { return rank%2 == 1 })
	odd.AllToAll("MPI_Alltoall", 8, 1)
	observed := &prof.Profile{
		Rank: 3,
		Comms: []prof.Comm{{
			ID: 7, Members: prof.GroupOf(1, 3, 5),
			Classes: [prof.NumClasses]prof.Volume{prof.AllToAll: {Bytes: 16, Msgs: 1}},
		}},
		Flows: []prof.Flow{
			{Kind: prof.Coll, Comm: 7, Peer: prof.AllPeers, Volume: prof.Volume{Bytes: 8, Msgs: 1}, Sizes: prof.Histogram{{Bucket: 4, Msgs: 1}}},
			{Kind: prof.Internal, Peer: 1, Volume: prof.Volume{Bytes: 99, Msgs: 9}},
		},
		Calls: []prof.Call{{Function: "MPI_Alltoall", Calls: 1, Bytes: 16}},
	}
	if diff := Diff(TallyOf([]*prof.Profile{observed}), TallyOf(plan[3:4])); diff != nil {
		t.Error(diff)
	}
}
