package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"github.com/spf13/pflag"

	"gomon/aggregate"
	"gomon/aggregate/internal/analysis/place"
	"gomon/aggregate/internal/view/placeview"
)

const placeExamples = `
  monagg place prof                                       what a better order would gain on the same hosts
  monagg place --nodes 4 --ranks-per-node 64 prof         the same on another machine
  monagg place --sockets 2 --format rankfile prof > rf    for Open MPI, with sockets
  monagg place --hostfile hosts --format slurm prof > hf  for srun --distribution=arbitrary
  monagg place --format metis prof > traffic.graph        the graph, for gpmetis
`

var placeFormats = []string{"table", "rankfile", "slurm", "hydra", "rankmap", "cray", "json", "metis", "scotch"}

// positive is a flag for a number from 1 to a limit.
type positive struct {
	value *int
	limit int
}

func (p positive) String() string { return strconv.Itoa(*p.value) }
func (p positive) Type() string   { return "N" }

func (p positive) Set(text string) (err error) {
	if *p.value, err = strconv.Atoi(text); err != nil || *p.value < 1 || *p.value > p.limit {
		return fmt.Errorf("give a number from 1 to %d", p.limit)
	}
	return nil
}

func setupPlace(flags *pflag.FlagSet) func(*App, []string) error {
	var shape place.Shape
	chosen, cores := 0, 1
	flags.Var(positive{&shape.Nodes, place.MaxNodes}, "nodes", "the number of nodes; by default, the hosts in the profiles")
	flags.Var(positive{&shape.RanksPerNode, place.MaxSlots}, "ranks-per-node", "the most ranks that a node takes")
	flags.Var(positive{&shape.Sockets, place.MaxSlots}, "sockets", "also place the ranks on so many sockets in each node")
	hostfile := flags.String("hostfile", "", "take the nodes from `FILE`: lines of HOST, HOST:N or HOST slots=N")
	flags.Var(positive{&cores, place.MaxSlots}, "cores-per-rank", "the cores that a rankfile binds each rank to")
	flags.Var(choice[int]{&chosen, placeFormats}, "format", "output `FORMAT`: table, rankfile, slurm, hydra, rankmap, cray, json, metis or scotch")
	s := newSelection(flags)
	flags.Lookup("metric").Usage = "`METRIC` to keep on the nodes: bytes or msgs"

	return func(a *App, paths []string) (err error) {
		format := placeFormats[chosen]
		switch {
		case s.metric == aggregate.Avg:
			return errors.New("an average cannot be kept on a node: use --metric bytes or msgs")
		case cores > 1 && format != "rankfile":
			return errors.New("--cores-per-rank goes with --format rankfile")
		case flags.Changed("hostfile"):
			if shape.Hosts, err = readHosts(*hostfile); err != nil {
				return err
			}
		}
		m, err := s.oneMatrix(a, paths)
		if err != nil {
			return err
		}
		if format == "metis" || format == "scotch" {
			return a.writeGraph(m, s.metric, shape, format)
		}
		machine, err := shape.Machine(m)
		if err != nil {
			return err
		}
		if len(machine.Nodes) == 1 && shape.Hosts == nil && shape.Nodes+shape.RanksPerNode+shape.Sockets == 0 {
			a.say("the job ran on one host; --nodes and --ranks-per-node, or --hostfile, describe another machine")
		}
		plan, err := place.Place(m, machine, place.Options{Metric: s.metric, Packed: format == "cray"})
		if err != nil {
			return err
		}
		return a.writePlan(plan, format, cores)
	}
}

func readHosts(path string) ([]place.Node, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("--hostfile: %w", err)
	}
	nodes, err := placeview.ReadHosts(file, path)
	return nodes, errors.Join(err, file.Close())
}

func (a *App) writePlan(plan *place.Plan, format string, cores int) error {
	if format == "table" {
		return a.print(placeview.Table(plan))
	}
	out, err := map[string]func(*place.Plan) (placeview.Output, error){
		"rankfile": func(*place.Plan) (placeview.Output, error) { return placeview.Rankfile(plan, cores) },
		"slurm":    placeview.Slurm, "hydra": placeview.Hydra, "rankmap": placeview.Rankmap, "cray": placeview.Cray, "json": placeview.JSON,
	}[format](plan)
	if err != nil {
		return err
	}
	_, _ = io.WriteString(a.Stderr, placeview.Figures(plan))
	for _, warning := range out.Warnings {
		a.warn("%s", warning)
	}
	a.suggest(out.Commands...)
	return a.print(out.Text)
}

func (a *App) suggest(commands ...string) {
	if len(commands) > 0 {
		fmt.Fprintln(a.Stderr, "With the output saved as FILE, run:")
	}
	for _, command := range commands {
		fmt.Fprintln(a.Stderr, " ", command)
	}
}

func (a *App) writeGraph(m *aggregate.Matrix, metric aggregate.Metric, shape place.Shape, format string) error {
	g, err := place.NewGraph(m, metric)
	if err != nil {
		return err
	}
	nodes := "NODES" // a graph needs no machine
	if machine, err := shape.Machine(m); err == nil && len(machine.Nodes) > 1 {
		nodes = strconv.Itoa(len(machine.Nodes))
	}
	a.say("weights are %s in units of %v", aggregate.MetricNames[metric], g.Unit)
	if format == "metis" {
		a.suggest("gpmetis -ptype=rb -ufactor=1 FILE " + nodes)
		return placeview.WriteMETIS(a.Stdout, g)
	}
	a.suggest("scotch_gpart " + nodes + " FILE FILE.map -b0 -cbq")
	return placeview.WriteScotch(a.Stdout, g)
}
