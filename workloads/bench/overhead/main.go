// Overhead measures what gomon and Open MPI's monitor add to calls and to applications.
// It is what "make bench" runs, from the top of the source tree.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/pflag"
)

type options struct {
	build, plot         string
	rounds              int
	calls, applications bool
	peers               map[string]string
}

func main() {
	var o options
	pflag.StringVar(&o.build, "build", "build", "the folder that holds lib/libgomon.so")
	pflag.IntVar(&o.rounds, "rounds", 11, "how many times to run each set-up")
	pflag.BoolVar(&o.calls, "calls", true, "time single calls")
	pflag.BoolVar(&o.applications, "applications", true, "time NetPIPE, LAMMPS and GROMACS")
	pflag.StringVar(&o.plot, "plot", "", "also draw the main figures into this SVG `FILE`")
	pflag.StringToStringVar(&o.peers, "peer", nil, "also time the calls under another profiler for Open MPI, as `NAME=LIBRARY`")
	pflag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, o, os.Stdout, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "overhead:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options, stdout, stderr io.Writer) error {
	if o.rounds < 1 {
		return errors.New("--rounds must be 1 or more")
	}
	build, err := filepath.Abs(o.build)
	if err != nil {
		return err
	}
	setups, err := prepare(ctx, build, o)
	if err != nil {
		return err
	}
	fmt.Fprintf(stderr, "Timing %d set-ups in turn, %d times over\n", len(setups), o.rounds)
	for range o.rounds {
		if err := takeTurns(ctx, setups); err != nil {
			return err
		}
	}
	all := results(setups)
	if _, err = fmt.Fprintln(stdout, report(all)); err != nil || o.plot == "" {
		return err
	}
	return os.WriteFile(o.plot, []byte(plot(all)), 0o666)
}

// takeTurns runs each job on all set-ups before the next, so that those to be
// compared meet the machine in the same state.
func takeTurns(ctx context.Context, setups []*setup) error {
	for i, ran := 0, true; ran; i++ {
		ran = false
		for _, s := range setups {
			if i >= len(s.jobs) {
				continue
			}
			if err := s.measure(ctx, s.jobs[i]); err != nil {
				return fmt.Errorf("%s, %s: %w", s.name, s.monitor, err)
			}
			ran = true
		}
	}
	return nil
}
