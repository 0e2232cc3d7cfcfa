// Command placement compares monagg place with METIS and Scotch, on made-up
// patterns and on the profiles of real applications. It fails if either of
// them leaves less traffic off node. "make bench-place" runs it.
//
// Each peer gets the graph that monagg exports and the better of two settings: k-way and
// recursive with -ufactor=1, and "-b0 -cbq" and "-b0.01 -cq". Where it overfills a node,
// the cheapest moves make its answer fit.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/spf13/pflag"

	"gomon/aggregate"
	"gomon/aggregate/load"
	"gomon/workloads/internal/bench"
	"gomon/workloads/launch"
)

const examples = "/usr/share/lammps/examples/"

// The examples run for a few steps, in another folder.
var (
	runLength = regexp.MustCompile(`(?m)^run\s+\d+`)
	dataFile  = regexp.MustCompile(`(?m)^read_data\s+`)
)

// job is a pattern or, without one, an example of LAMMPS to profile.
type job struct {
	name           string
	ranks, perNode int
	pattern        pattern
	input          string
	view           aggregate.View
}

var jobs = []job{
	{name: "torus", ranks: 4096, perNode: 64, pattern: torus},
	{name: "torus", ranks: 32768, perNode: 64, pattern: torus},
	{name: "torus", ranks: 1728, perNode: 48, pattern: torus},
	{name: "2-D mesh", ranks: 4096, perNode: 64, pattern: mesh(2)},
	{name: "3-D mesh", ranks: 4096, perNode: 128, pattern: mesh(3)},
	{name: "3-D mesh", ranks: 1008, perNode: 24, pattern: mesh(3)},
	{name: "power law", ranks: 2048, perNode: 32, pattern: powerLaw},
	{name: "teams", ranks: 3072, perNode: 48, pattern: teams},
	{name: "LAMMPS melt", ranks: 24, perNode: 6, input: "melt/in.melt"},
	{name: "LAMMPS balance, wire", ranks: 20, perNode: 4, input: "balance/in.balance", view: aggregate.Wire},
	{name: "LAMMPS peptide", ranks: 16, perNode: 4, input: "peptide/in.peptide"},
}

func main() {
	only := pflag.String("only", "", "run just the jobs whose name contains this")
	bench.Main("the folder that make builds into", func(ctx context.Context, build string) error { return run(ctx, build, *only) })
}

func run(ctx context.Context, build, only string) (lost error) {
	results := bench.Table("Bytes off node", "Ranks", "Per node", "Block", "METIS", "Scotch", "monagg", "Time")
	for _, j := range jobs {
		if !strings.Contains(j.name, only) {
			continue
		}
		fmt.Fprintf(os.Stderr, "%s on %d ranks\n", j.name, j.ranks)
		r, err := j.compare(ctx, filepath.Join(build, "bin", "monagg"), filepath.Join(build, "lib", "libgomon.so"))
		if err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
		row := table.Row{j.name, j.ranks, j.perNode}
		for _, share := range []float64{r.block, r.metis, r.scotch, r.ours} {
			row = append(row, fmt.Sprintf("%.2f%%", 100*share))
		}
		results.AppendRow(append(row, fmt.Sprintf("%.1f s", r.elapsed.Seconds())))
		if r.lost() {
			lost = errors.Join(lost, fmt.Errorf("a peer does better on %s with %d ranks", j.name, j.ranks))
		}
	}
	fmt.Println(results.Render())
	return lost
}

// result holds shares of bytes off node.
type result struct {
	block, metis, scotch, ours float64
	elapsed                    time.Duration // that monagg takes to load and to place
}

func (r result) lost() bool { return r.ours > min(r.metis, r.scotch)+1e-12 }

func (j job) compare(ctx context.Context, monagg, shim string) (r result, err error) {
	dir, err := os.MkdirTemp("", "placement")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(dir)
	if err := j.record(ctx, shim, dir); err != nil {
		return r, err
	}
	runs, err := load.Loader{}.Load([]string{filepath.Join(dir, "output")})
	if err != nil {
		return r, err
	}
	p := problem{job: j, monagg: monagg, dir: dir}
	if p.matrix, err = runs[0].Total().Matrix(aggregate.Query{View: j.view}); err != nil {
		return r, err
	}
	if r, err = p.own(ctx); err != nil {
		return r, err
	}
	if r.metis, err = p.peer(ctx, "metis", metisCommands); err != nil {
		return r, err
	}
	r.scotch, err = p.peer(ctx, "scotch", scotchCommands)
	return r, err
}

// record leaves the job's profiles in dir.
func (j job) record(ctx context.Context, shim, dir string) error {
	if j.pattern != nil {
		return os.WriteFile(filepath.Join(dir, "output.prof"), j.pattern.profiles(j.ranks), 0o666)
	}
	shim, err := filepath.Abs(shim)
	if err != nil {
		return err
	}
	input, err := os.ReadFile(examples + j.input)
	if err != nil {
		return err
	}
	input = runLength.ReplaceAll(input, []byte("run 40"))
	input = dataFile.ReplaceAll(input, []byte("${0}"+examples+filepath.Dir(j.input)+"/"))
	if err := os.WriteFile(filepath.Join(dir, "in"), input, 0o666); err != nil {
		return err
	}
	command := launch.OpenMPI.Command(j.ranks, "lmp", "-in", "in")
	command.Dir, command.Limit = dir, 5*time.Minute
	command.Env = append(command.Env, "LD_PRELOAD="+shim, "GOMON_OUTPUT=output", "OMP_NUM_THREADS=1")
	_, err = command.Succeed(ctx)
	return err
}
