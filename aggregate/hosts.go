package aggregate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gomon/aggregate/internal/group"
	"gomon/monitor/prof"
)

// MaxImpliedHostPairs is how many pairs of hosts uniform collectives may join
// in Hosts.Pairs. The totals have no such limit.
const MaxImpliedHostPairs = 4096 * 4096

// UnknownHost stands for the hosts of the ranks that have no profile.
const UnknownHost = "?"

// Host is a node and the ranks on it.
type Host struct {
	Name  string
	Ranks prof.Group
}

// Hosts is a matrix as the nodes see it.
type Hosts struct {
	Matrix *Matrix
	List   []Host // by lowest rank; UnknownHost, if needed, is last
	// Known is the sum of OnNode and OffNode. Unknown is to or from ranks on UnknownHost.
	OnNode, OffNode, Known, Unknown Total

	hostOf []int // by rank
}

// HostPair is the traffic from one host to another, or within one.
type HostPair struct {
	Src, Dst int // positions in Hosts.List
	Total
}

// Hosts sorts the traffic by the host names in the profiles.
func (m *Matrix) Hosts() (*Hosts, error) {
	if m.Phase.Origin != Gomon {
		return nil, errors.New("the files of Open MPI's monitor do not name their hosts")
	}
	if err := m.CheckBins("a list of hosts"); err != nil {
		return nil, err
	}
	return Recall(m.Phase.Memo, m, m.sumHosts), nil
}

func (m *Matrix) sumHosts() *Hosts {
	h := &Hosts{Matrix: m, hostOf: make([]int, m.Size())}
	names := make([]string, m.Size())
	for _, p := range m.Phase.Profiles {
		names[p.Rank] = p.Run.Host
	}
	index, unnamed := map[string]int{}, make([]int, m.Size())
	var nameless prof.Group
	for rank, name := range names {
		if name == "" {
			nameless.Append(rank)
			unnamed[rank] = 1
			continue
		}
		h.hostOf[rank] = group.Index(index, &h.List, name, Host{Name: name})
		h.List[h.hostOf[rank]].Ranks.Append(rank)
	}
	known := len(h.List)
	for rank := range nameless.Ranks() {
		h.hostOf[rank] = known
	}
	if nameless != nil {
		h.List = append(h.List, Host{UnknownHost, nameless})
	}

	m.Fold(unnamed, func(src, dst int, t Total) {
		if src+dst == 0 {
			h.Known.Add(t)
		} else {
			h.Unknown.Add(t)
		}
	})
	m.fold(folder{bins: h.hostOf, diagonal: true, visit: func(src, dst int, t Total) {
		if src == dst && src < known {
			h.OnNode.Add(t)
		}
	}})
	h.OffNode = h.Known.Beyond(h.OnNode)
	return h
}

// OffNodeShare returns the part, from 0 to 1, of the bytes, messages or waiting between
// known hosts that left their node.
func (h *Hosts) OffNodeShare(metric Metric) float64 {
	return metric.Of(h.OffNode) / max(1, metric.Of(h.Known))
}

// Implied returns at most how many pairs of hosts the uniform collectives join.
func (h *Hosts) Implied() int { return min(h.Matrix.Implied(), len(h.List)*len(h.List)) }

// Pairs returns those that have traffic, by source and then destination.
func (h *Hosts) Pairs() ([]HostPair, error) {
	if h.Implied() > MaxImpliedHostPairs {
		return nil, fmt.Errorf("the collectives join up to %d pairs of hosts, and the limit is %d: use --kind p2p,rma, or --comm",
			h.Implied(), MaxImpliedHostPairs)
	}
	var pairs []HostPair
	index := map[[2]int32]int{}
	h.Matrix.Fold(h.hostOf, func(src, dst int, t Total) {
		at := group.Index(index, &pairs, [2]int32{int32(src), int32(dst)}, HostPair{Src: src, Dst: dst})
		pairs[at].Add(t)
	})
	slices.SortFunc(pairs, func(a, b HostPair) int { return cmp.Or(a.Src-b.Src, a.Dst-b.Dst) })
	return pairs, nil
}
