package placeview

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gomon/aggregate/internal/analysis/place"
	"gomon/aggregate/internal/group"
)

const (
	// maxArgument is the longest argument that Linux passes to a program.
	maxArgument = 128<<10 - 1
	// maxHydraMap is PMI's limit on a value, such as the map in which Hydra tells the ranks their nodes.
	maxHydraMap = 1024
)

// Output is a file for another program, and how to use it.
type Output struct {
	Text     string
	Commands []string // in which FILE stands for the file
	Warnings []string
}

// checkNames refuses names that a launcher or a shell could take for more than text.
func checkNames(m place.Machine) error {
	for _, node := range m.Nodes {
		if node.Name != "" && !hostName.MatchString(node.Name) {
			return fmt.Errorf("%.80q cannot be given to a launcher as a host name: name the nodes with --hostfile", node.Name)
		}
	}
	return nil
}

// Rankfile is for Open MPI. It binds each rank to so many cores.
func Rankfile(p *place.Plan, cores int) (Output, error) {
	var text strings.Builder
	for rank, seat := range p.Seats {
		host, slot := p.Machine.Nodes[seat.Node].Name, strconv.Itoa(seat.Slot*cores)
		if host == "" {
			host = fmt.Sprint("+n", seat.Node) // that node of the allocation
		}
		if cores > 1 {
			slot += fmt.Sprint("-", (seat.Slot+1)*cores-1)
		}
		if p.Machine.Sockets > 0 {
			slot = fmt.Sprint(seat.Socket, ":", slot)
		}
		fmt.Fprintf(&text, "rank %d=%s slot=%s\n", rank, host, slot)
	}
	var warnings []string
	if p.Machine.Nodes[0].Name == "" {
		warnings = []string{"+n0, +n1 and so on are the nodes of a batch job; elsewhere, name the nodes with --hostfile"}
	}
	return Output{Text: text.String(), Warnings: warnings, Commands: []string{
		fmt.Sprintf("mpirun -n %d --rankfile FILE ./app   # Open MPI 4", len(p.Seats)),
		fmt.Sprintf("mpirun -n %d --map-by rankfile:file=FILE ./app   # Open MPI 5", len(p.Seats)),
	}}, checkNames(p.Machine)
}

// byHost completes the output of a format that names hosts and cannot name sockets.
func byHost(p *place.Plan, text, command string, warnings ...string) (Output, error) {
	if p.Machine.Nodes[0].Name == "" {
		warnings = append(warnings, "node0, node1 and so on stand for your hosts: name them with --hostfile")
	}
	if p.Machine.Sockets > 1 {
		warnings = append(warnings, "this format places ranks on nodes only; rankfile and cray also place them on sockets")
	}
	return Output{text, []string{command}, warnings}, checkNames(p.Machine)
}

// Slurm is for SLURM_HOSTFILE.
func Slurm(p *place.Plan) (Output, error) {
	var text strings.Builder
	for _, seat := range p.Seats {
		fmt.Fprintln(&text, p.Machine.Name(seat.Node))
	}
	var warnings []string
	if strings.ContainsAny(text.String(), ".@") {
		warnings = []string{"Slurm knows nodes by their names in sinfo -N, which seldom have a domain: if these differ, give those with --hostfile"}
	}
	// For an arbitrary distribution pmi2's map is always "(vector,(0,RANKS,1))": short enough for PMI, but wrong.
	if hosts := len(slices.Compact(slices.Sorted(slices.Values(p.NodeOf())))); hosts < len(p.Seats) {
		warnings = append(warnings, fmt.Sprintf("under --mpi=pmi2, Slurm tells MPICH that each rank has a node of its own, so it will see %d nodes, not %d, "+
			"and may use no shared memory; --mpi=pmix gives the true map", len(p.Seats), hosts))
	}
	return byHost(p, text.String(), fmt.Sprintf("SLURM_HOSTFILE=FILE srun --mpi=pmix -n %d --distribution=arbitrary ./app", len(p.Seats)), warnings...)
}

// Hydra is a host file for MPICH and Intel MPI, with a line for each run of ranks on one host.
func Hydra(p *place.Plan) (Output, error) {
	var text strings.Builder
	lines, hosts := stretchesOf(p.NodeOf()), map[int]bool{}
	for i, line := range lines {
		fmt.Fprintf(&text, "%s:%d\n", p.Machine.Name(line.node), line.ranks)
		hosts[line.node], lines[i].node = true, i // as MPICH numbers it
	}
	warnings := warnOfHydraMap(lines)
	if len(lines) > len(hosts) {
		warnings = append(warnings, fmt.Sprintf("MPICH takes each line for a node of its own, so it will see %d nodes, not %d, "+
			"and use no shared memory between the lines of a host; MPICH 5 avoids that with --format rankmap", len(lines), len(hosts)))
	}
	return byHost(p, text.String(), fmt.Sprintf("mpiexec -n %d -machinefile FILE ./app", len(p.Seats)), warnings...)
}

// Rankmap is the value of the -rankmap of MPICH 5.
func Rankmap(p *place.Plan) (Output, error) {
	var hosts []string
	position := make([]int, len(p.Seats))
	for node, ranks := range p.Ranks() {
		if len(ranks) > 0 {
			for _, rank := range ranks {
				position[rank] = len(hosts)
			}
			hosts = append(hosts, fmt.Sprint(p.Machine.Name(node), ":", len(ranks)))
		}
	}
	text := "(vector," + joined(position) + ")"
	if len(text) > maxArgument {
		return Output{}, fmt.Errorf("the rank map has %d bytes, and an argument may have %d: use --format slurm or rankfile", len(text), maxArgument)
	}
	return byHost(p, text+"\n", fmt.Sprintf(`mpiexec -n %d -hosts %s -rankmap "$(cat FILE)" ./app`, len(p.Seats), strings.Join(hosts, ",")),
		warnOfHydraMap(stretchesOf(position))...)
}

// stretch is so many consecutive ranks on one node.
type stretch struct{ node, ranks int }

func stretchesOf(nodeOf []int) (all []stretch) {
	for same := range group.Adjacent(nodeOf, func(node int) int { return node }) {
		all = append(all, stretch{same[0], len(same)})
	}
	return all
}

// warnOfHydraMap measures the map that Hydra will make, in which equal stretches on
// consecutive nodes are one "(node,nodes,ranks)". Hydra also folds exact repeats, so
// a map that is too long here may still pass.
func warnOfHydraMap(stretches []stretch) []string {
	length := len("(vector)")
	for len(stretches) > 0 {
		first, nodes := stretches[0], 1
		for nodes < len(stretches) && stretches[nodes] == (stretch{first.node + nodes, first.ranks}) {
			nodes++
		}
		if nodes == 1 && first.ranks == 1 {
			length += len(fmt.Sprint(",", first.node))
		} else {
			length += len(fmt.Sprintf(",(%d,%d,%d)", first.node, nodes, first.ranks))
		}
		stretches = stretches[nodes:]
	}
	if length <= maxHydraMap {
		return nil
	}
	return []string{fmt.Sprintf("MPICH's mpiexec crashes if its map of ranks to nodes passes %d bytes, and this one takes up to %d; "+
		"under Slurm, --format slurm has no such limit", maxHydraMap, length)}
}

// Cray is an MPICH_RANK_ORDER file: the ranks in the order of their places.
func Cray(p *place.Plan) (Output, error) {
	var text strings.Builder
	var loads []int
	for _, ranks := range p.Ranks() {
		if len(ranks) > 0 {
			fmt.Fprintln(&text, joined(ranks))
			loads = append(loads, len(ranks))
		}
	}
	out := Output{Text: text.String(), Commands: []string{fmt.Sprintf(
		"MPICH_RANK_REORDER_METHOD=3 MPICH_RANK_REORDER_FILE=FILE srun -n %d -N %d --ntasks-per-node=%d --distribution=block:block ./app",
		len(p.Seats), len(loads), slices.Max(loads))}}
	if slices.Min(loads) != slices.Max(loads) {
		out.Warnings = []string{"the nodes hold different numbers of ranks: the launcher must give each as many as its line of the file has"}
	}
	return out, nil
}

func joined(numbers []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ",")
}
