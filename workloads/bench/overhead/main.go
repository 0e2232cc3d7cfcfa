// Overhead measures what gomon and Open MPI's monitor add to calls and to applications.
// It is what "make bench" runs, from the top of the source tree.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/pflag"

	"gomon/workloads/internal/bench"
)

var (
	rounds           = pflag.Int("rounds", 11, "how many times to run each set-up")
	withCalls        = pflag.Bool("calls", true, "time single calls, and NetPIPE")
	withApplications = pflag.Bool("applications", true, "time LAMMPS and GROMACS")
	age              = pflag.Duration("age", 2*time.Minute, "time the applications as they run after so long")
	plotPath         = pflag.String("plot", "", "also draw the main figures into this SVG `FILE`")
	peers            = pflag.StringToString("peer", nil, "also time the calls under another profiler for Open MPI, as `NAME=LIBRARY`")
)

func main() { bench.Main("the folder that holds lib/libgomon.so", run) }

func run(ctx context.Context, build string) error {
	if *rounds < 1 || *age < 0 {
		return errors.New("--rounds must be 1 or more, and --age 0 or more")
	}
	if *withCalls {
		if err := timeCalls(ctx, build); err != nil {
			return err
		}
	}
	if *withApplications {
		return timeApplications(ctx, build)
	}
	return nil
}

func timeCalls(ctx context.Context, build string) error {
	setups, err := prepare(ctx, build)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Timing %d set-ups in turn, %d times over\n", len(setups), *rounds)
	for range *rounds {
		if err := takeTurns(ctx, setups); err != nil {
			return err
		}
	}
	all := results(setups)
	if _, err = fmt.Println(report(all)); err != nil || *plotPath == "" {
		return err
	}
	return os.WriteFile(*plotPath, []byte(plot(all)), 0o666)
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
