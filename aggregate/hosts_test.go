package aggregate_test

import (
	"math/rand/v2"
	"strconv"
	"testing"

	"gomon/aggregate"
	"gomon/aggregate/internal/runtest"
	"gomon/monitor/prof"
)

func hostsOf(t *testing.T, profiles []*prof.Profile) (*aggregate.Hosts, []aggregate.HostPair) {
	t.Helper()
	m, err := runtest.Load(t, profiles...)[0].Total().Matrix(aggregate.Query{})
	if err != nil {
		t.Fatal(err)
	}
	h, err := m.Hosts()
	if err != nil {
		t.Fatal(err)
	}
	pairs, err := h.Pairs()
	if err != nil {
		t.Fatal(err)
	}
	return h, pairs
}

func TestHostsAgainstPairByPair(t *testing.T) {
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 5))
		profiles, volumes := randomJob(r)
		for _, p := range profiles {
			p.Run.Host = []string{"a", "b", "c", ""}[r.IntN(4)]
		}
		want, sides := map[[2]string]aggregate.Total{}, map[string]aggregate.Total{}
		for src, row := range volumes {
			for dst, v := range row {
				from, to, side := profiles[src].Run.Host, profiles[dst].Run.Host, "off"
				if from == "" || to == "" {
					side = "unknown"
				} else if from == to {
					side = "on"
				}
				ofPair, ofSide := want[[2]string{from, to}], sides[side]
				ofPair.Include(v, 1)
				ofSide.Include(v, 1)
				want[[2]string{from, to}], sides[side] = ofPair, ofSide
			}
		}
		h, pairs := hostsOf(t, profiles)
		if h.OnNode != sides["on"] || h.OffNode != sides["off"] || h.Unknown != sides["unknown"] {
			t.Errorf("seed %d: on %v, off %v, unknown %v; want %v", seed, h.OnNode, h.OffNode, h.Unknown, sides)
		}
		got := map[[2]string]aggregate.Total{}
		name := func(host int) string { return profiles[h.List[host].Ranks[0].First].Run.Host }
		for _, p := range pairs {
			got[[2]string{name(p.Src), name(p.Dst)}] = p.Total
		}
		for key, total := range want {
			if got[key] != total {
				t.Errorf("seed %d: %q has %v, want %v", seed, key, got[key], total)
			}
		}
	}
}

// Rank by rank, this would be 1.6 billion pairs.
func TestHostsOfALargeJob(t *testing.T) {
	const size, perHost = 32768, 128
	var profiles []*prof.Profile
	for rank := range size {
		p := runtest.Blank(rank, size)
		p.Run.Host, p.Phase.Flags = strconv.Itoa(rank/perHost), prof.Compact
		for _, peers := range []int{prof.AllPeers, prof.HigherPeers} {
			p.Flows = append(p.Flows, prof.Flow{Kind: prof.Coll, Comm: prof.WorldComm, Peer: peers, Volume: prof.Volume{Bytes: 2, Msgs: 1}})
		}
		profiles = append(profiles, p)
	}
	h, pairs := hostsOf(t, profiles)
	if h.OffNode.Bytes != aggregate.CountOf(3*size*(size-perHost)) || len(pairs) != 256*256 || pairs[1].Bytes != aggregate.CountOf(4*perHost*perHost) {
		t.Errorf("%v bytes off node in %d pairs, the second %v", h.OffNode.Bytes, len(pairs), pairs[1])
	}
}
