// Package bench holds what the benchmarks share. They run from the top of the source tree.
package bench

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/spf13/pflag"
)

// Main adds --build to the program's flags, and runs a benchmark on that folder until it ends or is interrupted.
func Main(buildUsage string, run func(ctx context.Context, build string) error) {
	folder := pflag.String("build", "build", buildUsage)
	pflag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	build, err := filepath.Abs(*folder)
	if err == nil {
		err = run(ctx, build)
	}
	stop()
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", filepath.Base(os.Args[0]), err)
		os.Exit(1)
	}
}

// Table returns an empty table of results.
func Table(header ...any) table.Writer {
	t := table.NewWriter()
	t.SetStyle(table.StyleLight)
	t.AppendHeader(header)
	return t
}

// Compile returns the command that builds a probe.
func Compile(compiler, source, output string, flags ...string) []string {
	return append([]string{compiler, "-O2", "-Wall", "-Wextra", "-Werror", source, "-o", output}, flags...)
}

// Cost is what a program took, and what it printed.
type Cost struct {
	Wall, CPU time.Duration
	PeakMB    int64
	Stdout    []byte
}

// Measure runs a command in dir. Its memory is that of the largest of its processes.
func Measure(ctx context.Context, stderr io.Writer, dir, program string, args ...string) (Cost, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Stderr = dir, stderr
	start := time.Now()
	out, err := cmd.Output()
	if err != nil {
		return Cost{}, fmt.Errorf("%s: %w", cmd, err)
	}
	state := cmd.ProcessState
	return Cost{time.Since(start), state.UserTime() + state.SystemTime(), state.SysUsage().(*syscall.Rusage).Maxrss >> 10, out}, nil
}

// Seconds is a time as the tables show it.
func Seconds(d time.Duration) string { return fmt.Sprintf("%.2f", d.Seconds()) }
