// Overhead measures the time that gomon and Open MPI's monitor add to a message.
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

func main() {
	build := pflag.String("build", "build", "the folder that holds lib/libgomon.so")
	rounds := pflag.Int("rounds", 15, "how many times to run each set-up")
	pflag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx, *build, *rounds, os.Stdout, os.Stderr)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "overhead:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, build string, rounds int, stdout, stderr io.Writer) error {
	if rounds < 1 {
		return errors.New("--rounds must be 1 or more")
	}
	build, err := filepath.Abs(build)
	if err != nil {
		return err
	}
	setups, err := prepare(ctx, build)
	if err != nil {
		return err
	}
	fmt.Fprintf(stderr, "Timing %d set-ups in turn, %d times over\n", len(setups), rounds)
	// Taking turns spreads any drift in the machine's speed over all set-ups.
	for range rounds {
		for _, s := range setups {
			if err := s.measure(ctx); err != nil {
				return fmt.Errorf("%s, %s: %w", s.mpi.Name, s.monitor, err)
			}
		}
	}
	_, err = fmt.Fprintln(stdout, report(setups))
	return err
}
