package place

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gomon/aggregate"
	"gomon/aggregate/internal/units"
)

// Limits of a job and its machine.
const (
	MaxRanks = 1 << 20
	MaxNodes = 1 << 20
	MaxSlots = 1 << 20 // of one node
)

// Node is a host with room for so many ranks.
type Node struct {
	Name  string // empty if unknown
	Slots int    // 0 in a host file that does not say
}

// Machine is where the ranks are to run.
type Machine struct {
	Nodes   []Node
	Sockets int // in each node; 0 if they do not matter
}

// Shape is what the user says of the machine. Any of it may be missing.
type Shape struct {
	Hosts                        []Node
	Nodes, RanksPerNode, Sockets int
}

// recorded returns the hosts that the profiles name, each with as many slots as
// it had ranks, and the host of each rank.
func recorded(m *aggregate.Matrix) (nodes []Node, nodeOf []int, err error) {
	hosts, err := m.Hosts()
	if err != nil {
		return nil, nil, err
	}
	nodeOf = make([]int, m.Size())
	for i, host := range hosts.List {
		if host.Name == aggregate.UnknownHost {
			return nil, nil, fmt.Errorf("the profiles give no host for %s", units.RankList(host.Ranks))
		}
		nodes = append(nodes, Node{host.Name, host.Ranks.Size()})
		for rank := range host.Ranks.Ranks() {
			nodeOf[rank] = i
		}
	}
	return nodes, nodeOf, nil
}

// checkKnown refuses a large job of which most ranks have no profile, since a rank
// without a profile costs the search as much as any other.
func checkKnown(m *aggregate.Matrix) error {
	const alwaysAllowed = 4096
	if err := m.Phase.CheckMissing("a placement", max(alwaysAllowed, m.Size()/2)); err != nil {
		return err
	}
	return m.CheckMembers()
}

// Machine completes the shape from the job, and checks that the job fits.
func (s Shape) Machine(m *aggregate.Matrix) (Machine, error) {
	if err := checkKnown(m); err != nil {
		return Machine{}, err
	}
	nodes, err := s.nodes(m)
	if err != nil {
		return Machine{}, err
	}
	machine := Machine{nodes, s.Sockets}
	if slots := sum(machine.Slots()); slots < m.Size() {
		return Machine{}, fmt.Errorf("the job has %d ranks, but the machine has room for %d", m.Size(), slots)
	}
	for i, node := range nodes {
		if s.Sockets > 0 && node.Slots%s.Sockets != 0 {
			return Machine{}, fmt.Errorf("the %d slots of %s do not divide among %d sockets: give --ranks-per-node",
				node.Slots, machine.Name(i), s.Sockets)
		}
	}
	return machine, nil
}

func (s Shape) nodes(m *aggregate.Matrix) ([]Node, error) {
	nodes := slices.Clone(s.Hosts)
	switch {
	case s.Hosts == nil:
		ran, _, err := recorded(m)
		if s.Nodes == 0 && s.RanksPerNode == 0 {
			if err != nil {
				err = errors.Join(err, errors.New("describe the machine with --nodes and --ranks-per-node, or with --hostfile"))
			}
			return ran, err
		}
		nodes = make([]Node, cmp.Or(s.Nodes, ceilDiv(m.Size(), max(1, s.RanksPerNode))))
		if len(ran) == len(nodes) {
			for i := range nodes {
				nodes[i].Name = ran[i].Name
			}
		}
	case s.Nodes > len(nodes):
		return nil, fmt.Errorf("--nodes is %d, but the host file lists %d", s.Nodes, len(nodes))
	case s.Nodes > 0:
		nodes = nodes[:s.Nodes]
	}
	sockets := max(1, s.Sockets)
	share := ceilDiv(m.Size(), len(nodes)*sockets) * sockets
	for i := range nodes {
		nodes[i].Slots = cmp.Or(s.RanksPerNode, nodes[i].Slots, share)
	}
	return nodes, nil
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// Name returns the name of a node, or a placeholder.
func (m Machine) Name(node int) string { return cmp.Or(m.Nodes[node].Name, fmt.Sprint("node", node)) }

// Slots returns the size of each node.
func (m Machine) Slots() []int { return slotsOf(m.Nodes) }

func slotsOf(nodes []Node) []int {
	slots := make([]int, len(nodes))
	for i, node := range nodes {
		slots[i] = node.Slots
	}
	return slots
}

// largestFirst returns the indexes of the sizes, from the largest size to the smallest.
func largestFirst(sizes []int) []int {
	order := upTo(len(sizes))
	slices.SortStableFunc(order, func(a, b int) int { return sizes[b] - sizes[a] })
	return order
}

// fill returns the node of each rank when the nodes are filled in the given order.
func fill(slots, order []int, ranks int) (nodeOf []int) {
	for _, node := range order {
		nodeOf = append(nodeOf, filled(min(slots[node], ranks-len(nodeOf)), node)...)
	}
	return nodeOf
}

// deal returns the node of each rank when the nodes that have room take one in turn.
func deal(slots []int, ranks int) (nodeOf []int) {
	for open, round := upTo(len(slots)), 1; len(nodeOf) < ranks; round++ {
		nodeOf = append(nodeOf, open...)
		open = slices.DeleteFunc(open, func(node int) bool { return slots[node] == round })
	}
	return nodeOf[:ranks]
}

// adopt moves a recorded placement to the machine: by name if that fits, or
// else by size. It returns nil if neither does.
func (m Machine) adopt(ran []Node, hostOf []int) []int {
	byName := map[string]int{}
	for i, node := range m.Nodes {
		byName[node.Name] = i
	}
	target, named := make([]int, len(ran)), true
	for i, host := range ran {
		node, found := byName[host.Name]
		target[i], named = node, named && found && host.Slots <= m.Nodes[node].Slots
	}
	if !named {
		nodes := largestFirst(m.Slots())
		for i, host := range largestFirst(slotsOf(ran)) {
			if i >= len(nodes) || ran[host].Slots > m.Nodes[nodes[i]].Slots {
				return nil
			}
			target[host] = nodes[i]
		}
	}
	nodeOf := make([]int, len(hostOf))
	for rank, host := range hostOf {
		nodeOf[rank] = target[host]
	}
	return nodeOf
}
