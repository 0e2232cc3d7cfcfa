//go:build mpi

package monbench

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"gomon/workloads/internal/netpipe"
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
	output string
	format *format
}

func defineNetpipe(o *options) job {
	n := &netpipeArgs{Options: netpipe.Defaults()}
	number := func(value *int, name, short string, low, high int, usage string) {
		o.VarP(boundedInt{value, low, high}, name, short, usage)
	}
	toggle := func(value *bool, name, short, usage string) { o.BoolVarP(value, name, short, false, usage) }

	number(&n.Lower, "min-bytes", "l", 1, netpipe.MaxBytes, "first size of a message")
	number(&n.Upper, "max-bytes", "u", 1, netpipe.MaxBytes, "bound on the last size")
	number(&n.Perturbation, "perturbation", "p", 0, 1<<20, "also measure this many bytes below and above each size")
	number(&n.Step, "step", "", 0, netpipe.MaxBytes, "grow by this many bytes, not geometrically")
	number(&n.Trials, "trials", "", 1, 1e6, "trials of each size")
	number(&n.Repeats, "iterations", "n", 0, 1e9, "rounds in a trial, in place of as many as fit --trial-ms")
	number(&n.TrialMillis, "trial-ms", "", 1, 60_000, "milliseconds that a trial aims to last")
	toggle(&n.Stream, "stream", "s", "send from rank 0 to rank 1 only")
	toggle(&n.Bidirectional, "bidirectional", "2", "send in both directions at once")
	toggle(&n.Prepost, "prepost", "a", "post each receive ahead of its message")
	toggle(&n.Burst, "burst", "B", "post all the receives of a trial before it starts")
	toggle(&n.Synchronous, "synchronous", "S", "send with MPI_Ssend")
	toggle(&n.AnySource, "any-source", "z", "receive from MPI_ANY_SOURCE")
	toggle(&n.Put, "put", "", "move the data with MPI_Put, between fences")
	toggle(&n.Get, "get", "g", "move the data with MPI_Get, between fences")
	toggle(&n.NoFence, "no-fence", "f", "complete each put or get with a flush instead")
	toggle(&n.Integrity, "integrity", "i", "compare every byte that arrives")
	toggle(&n.Cold, "cold", "I", "use buffers that are not in the cache")
	o.FuncP("offsets", "O", "start the buffers `SEND[,RECV]` bytes into a page", n.setOffsets)
	o.StringVarP(&n.output, "output", "o", "", "also write NetPIPE's three columns to this `FILE`")
	toggle(&o.quick, "quick", "", "take about a second: -u 1048576 -p 0 --trials 10 --trial-ms 1")
	n.format = o.format()

	o.preset(&n.Upper, "max-bytes", effort{n.Upper, 1 << 20})
	o.preset(&n.Perturbation, "perturbation", effort{n.Perturbation, 0})
	o.preset(&n.Trials, "trials", effort{n.Trials, 10})
	o.preset(&n.TrialMillis, "trial-ms", effort{n.TrialMillis, 1})
	o.afterParse(func() error { return n.resolve(o.Changed) })
	return n.run
}

func (n *netpipeArgs) setOffsets(text string) error {
	send, receive, both := strings.Cut(text, ",")
	if !both {
		receive = send
	}
	set := func(offset *int, text string) bool { return boundedInt{offset, 0, netpipe.MaxOffset}.Set(text) == nil }
	if !set(&n.SendOffset, send) || !set(&n.ReceiveOffset, receive) {
		return fmt.Errorf("want one or two numbers from 0 to %d", netpipe.MaxOffset)
	}
	return nil
}

// resolve completes the options from the flags, and refuses a bad mix.
func (n *netpipeArgs) resolve(given func(name string) bool) error {
	if !given("max-bytes") {
		n.Upper = max(n.Upper, n.Lower)
	}
	switch {
	case n.Repeats > 0 && given("trial-ms"):
		return errors.New("--iterations and --trial-ms both set the length of a trial; choose one")
	case n.Step > 0 && n.Perturbation > 0 && given("perturbation"):
		return errors.New("the sizes of --step are not perturbed; leave out --perturbation")
	}
	return n.Validate()
}

// run gives the output file each point at once, so that an interrupted run keeps what it measured.
func (n *netpipeArgs) run(world mpi.World, stdout io.Writer) error {
	var curve []netpipe.Point
	err := runIntoFile(world, n.output, io.Discard, func(world mpi.World, file io.Writer) error {
		return netpipe.Run(world, n.Options, func(p netpipe.Point) error {
			curve = append(curve, p)
			_, err := io.WriteString(file, n.FileLine(p))
			return err
		})
	})
	if err != nil {
		return err
	}
	n.Traffic(world.Expected, curve)
	return n.format.write(stdout, n.results(curve))
}

func (n *netpipeArgs) results(curve []netpipe.Point) results {
	r := newResults("bytes", "iterations", "best_us", "mb_per_s", "mean_us", "variance_ns2", "user_us", "system_us")
	if n.Integrity {
		r.columns = append(r.columns, "intact_msgs")
	}
	for _, p := range curve {
		row := []any{
			p.Bytes, p.Repeats, figureOf(p.Best * 1e6), megabytesPerSecond(p.Best, n.Moved(p), 1), figureOf(p.Mean * 1e6),
			figureOf(p.Variance * 1e18), figureOf(p.User * 1e6), figureOf(p.System * 1e6),
		}
		if n.Integrity {
			row = append(row, n.Messages(p))
		}
		r.add(row...)
	}
	return r
}
