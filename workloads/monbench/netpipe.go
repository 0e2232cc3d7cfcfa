//go:build mpi

package monbench

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/spf13/pflag"

	"gomon/workloads/internal/netpipe"
	"gomon/workloads/internal/traffic"
	"gomon/workloads/mpi"
)

var netpipeCommand = command{
	name:    "netpipe",
	summary: "the curve of latency and bandwidth against message size",
	help: `On 2 ranks: bounces messages of NetPIPE's sizes, and prints for each the time of
one message in the best of several trials, the bandwidth, the variance and the
CPU time. Short options are NetPIPE's own.

Examples:
  mpirun -n 2 monbench netpipe --quick
  mpirun -n 2 monbench netpipe --stream --max-bytes 65536 --output np.out
  mpirun -n 2 monbench netpipe --put --no-fence --integrity --quick`,
	ranks:  rankRule{func(n int) bool { return n == netpipe.Ranks }, "2 ranks", netpipe.Ranks},
	define: defineNetpipe,
	checks: netpipeChecks("", "--stream --burst", "--bidirectional --any-source", "--prepost --synchronous",
		"--put", "--get", "--put --no-fence", "--get --no-fence"),
}

// netpipeChecks runs each mode on a small message and on one past the eager limit.
func netpipeChecks(modes ...string) []string {
	checks := make([]string, len(modes))
	for i, mode := range modes {
		checks[i] = strings.TrimSpace("-l 1 -u 100001 --step 100000 -n 3 --trials 1 -i " + mode)
	}
	return checks
}

// netpipeArgs is the command line of netpipe.
type netpipeArgs struct {
	netpipe.Options
	flags       *pflag.FlagSet
	trialMillis int
	quick       bool
	output      string
}

func defineNetpipe(flags *pflag.FlagSet) workload {
	a := &netpipeArgs{Options: netpipe.Defaults(), flags: flags}
	a.declare()
	format := formatOption(flags)
	var curve []netpipe.Point
	run := func(world mpi.World, stdout io.Writer) (err error) {
		if err := a.resolve(); err != nil {
			return usageError{err}
		}
		if curve, err = a.measure(world); err != nil {
			return err
		}
		return format.write(stdout, a.results(curve))
	}
	return workload{run, func(plan traffic.Plan, members []int) { a.Traffic(plan, members, curve) }}
}

func (a *netpipeArgs) declare() {
	number := func(value *int, name, short string, low, high int, usage string) {
		a.flags.VarP(boundedInt{value, low, high}, name, short, usage)
	}
	toggle := func(value *bool, name, short, usage string) { a.flags.BoolVarP(value, name, short, false, usage) }
	a.trialMillis = int(a.TrialTime.Milliseconds())

	number(&a.Lower, "min-bytes", "l", 1, netpipe.MaxBytes, "first size of a message")
	number(&a.Upper, "max-bytes", "u", 1, netpipe.MaxBytes, "bound on the last size")
	number(&a.Perturbation, "perturbation", "p", 0, 1<<20, "also measure this many bytes below and above each size")
	number(&a.Step, "step", "", 0, netpipe.MaxBytes, "grow by this many bytes, not geometrically")
	number(&a.Trials, "trials", "", 1, 1e6, "trials of each size")
	number(&a.Repeats, "iterations", "n", 0, 1e9, "rounds in a trial, in place of as many as fit --trial-ms")
	number(&a.trialMillis, "trial-ms", "", 1, 60_000, "milliseconds that a trial aims to last")
	toggle(&a.Stream, "stream", "s", "send from rank 0 to rank 1 only")
	toggle(&a.Bidirectional, "bidirectional", "2", "send in both directions at once")
	toggle(&a.Prepost, "prepost", "a", "post each receive ahead of its message")
	toggle(&a.Burst, "burst", "B", "post all the receives of a trial before it starts")
	toggle(&a.Synchronous, "synchronous", "S", "send with MPI_Ssend")
	toggle(&a.AnySource, "any-source", "z", "receive from MPI_ANY_SOURCE")
	toggle(&a.Put, "put", "", "move the data with MPI_Put, between fences")
	toggle(&a.Get, "get", "g", "move the data with MPI_Get, between fences")
	toggle(&a.NoFence, "no-fence", "f", "complete each put or get with a flush instead")
	toggle(&a.Integrity, "integrity", "i", "compare every byte that arrives")
	toggle(&a.Cold, "cold", "I", "use buffers that are not in the cache")
	a.flags.FuncP("offsets", "O", "start the buffers `SEND[,RECV]` bytes into a page", a.setOffsets)
	a.flags.StringVarP(&a.output, "output", "o", "", "also write NetPIPE's three columns to this `FILE`")
	toggle(&a.quick, "quick", "", "take about a second: -u 1048576 -p 0 --trials 10 --trial-ms 1")
}

func (a *netpipeArgs) setOffsets(text string) error {
	send, receive, both := strings.Cut(text, ",")
	if !both {
		receive = send
	}
	set := func(offset *int, text string) bool { return boundedInt{offset, 0, netpipe.MaxOffset}.Set(text) == nil }
	if !set(&a.SendOffset, send) || !set(&a.ReceiveOffset, receive) {
		return fmt.Errorf("want one or two numbers from 0 to %d", netpipe.MaxOffset)
	}
	return nil
}

// resolve completes the options from the flags, and refuses a bad mix.
func (a *netpipeArgs) resolve() error {
	given := a.flags.Changed
	if a.quick {
		preset := func(name string, option *int, value int) {
			if !given(name) {
				*option = value
			}
		}
		preset("max-bytes", &a.Upper, 1<<20)
		preset("perturbation", &a.Perturbation, 0)
		preset("trials", &a.Trials, 10)
		preset("trial-ms", &a.trialMillis, 1)
	}
	if !given("max-bytes") {
		a.Upper = max(a.Upper, a.Lower)
	}
	a.TrialTime = time.Duration(a.trialMillis) * time.Millisecond
	switch {
	case a.Repeats > 0 && given("trial-ms"):
		return errors.New("--iterations and --trial-ms both set the length of a trial; choose one")
	case a.Step > 0 && a.Perturbation > 0 && given("perturbation"):
		return errors.New("the sizes of --step are not perturbed; leave out --perturbation")
	}
	return a.Validate()
}

// measure runs the curve. The output file gets each point at once, so that an
// interrupted run keeps what it measured.
func (a *netpipeArgs) measure(world mpi.World) (curve []netpipe.Point, err error) {
	err = runIntoFile(world, a.output, io.Discard, func(world mpi.World, file io.Writer) error {
		return netpipe.Run(world, a.Options, func(p netpipe.Point) error {
			curve = append(curve, p)
			_, err := io.WriteString(file, a.FileLine(p))
			return err
		})
	})
	return curve, err
}

func (a *netpipeArgs) results(curve []netpipe.Point) results {
	r := results{columns: table.Row{
		"bytes", "iterations", "best_us", "mb_per_s", "mean_us", "variance_ns2", "user_us", "system_us",
	}}
	if a.Integrity {
		r.columns = append(r.columns, "intact_msgs")
	}
	for _, p := range curve {
		row := table.Row{
			p.Bytes, p.Repeats, figureOf(p.Best * 1e6), megabytesPerSecond(p.Best, a.Moved(p), 1), figureOf(p.Mean * 1e6),
			figureOf(p.Variance * 1e18), figureOf(p.User * 1e6), figureOf(p.System * 1e6),
		}
		if a.Integrity {
			row = append(row, a.Messages(p))
		}
		r.rows = append(r.rows, row)
	}
	return r
}
