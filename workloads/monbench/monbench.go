//go:build mpi

package monbench

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"gomon/workloads/mpi"
)

// Exit statuses.
const (
	exitFailed = 1
	exitUsage  = 2
)

// sharedError is one that all ranks reach alike, so the job can end in order and say so once.
type sharedError struct {
	error
	status int
}

func usagef(format string, args ...any) error {
	return sharedError{fmt.Errorf(format, args...), exitUsage}
}

// Run runs monbench and returns its exit status.
func Run(version string, args []string) int {
	work, needsMPI := parse(version, append(slices.Clone(workloads), checkCommand), args)
	var world mpi.World
	// Help works where MPI cannot start, yet is shown once under a launcher.
	if needsMPI || mpi.Launched() {
		world = mpi.Init()
		defer mpi.Finalize()
	}
	var stdout io.Writer = os.Stdout
	if world.Rank != 0 {
		stdout = io.Discard
	}
	err := work(world, stdout)
	if err == nil {
		return 0
	}
	if shared, ok := errors.AsType[sharedError](err); ok {
		if world.Rank == 0 {
			fmt.Fprintf(os.Stderr, "monbench: %v\n", err)
		}
		return shared.status
	}
	fmt.Fprintf(os.Stderr, "monbench: rank %d: %v\n", world.Rank, err)
	if world.Size > 1 {
		mpi.Abort(exitFailed) // the other ranks may be waiting for this one
	}
	return exitFailed
}

// parse returns what the arguments ask for: a workload, or else a job that only
// shows a text or refuses.
func parse(version string, commands []command, args []string) (work job, needsMPI bool) {
	top := newOptions()
	top.SetInterspersed(false)
	showVersion := top.Bool("version", false, "")
	switch err := top.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		return show(overview(commands)), false
	case err != nil:
		return refuse("%v; see monbench --help", err), false
	case *showVersion:
		return show("monbench " + version + "\n"), false
	case top.NArg() == 0:
		return refuse("no workload given\n\n%s", overview(commands)), false
	}
	i := slices.IndexFunc(commands, func(c command) bool { return c.name == top.Arg(0) })
	if i < 0 {
		return refuse("there is no workload %q; see monbench --help", top.Arg(0)), false
	}
	return commands[i].parse(top.Args()[1:])
}

func (c command) parse(args []string) (work job, needsMPI bool) {
	o := newOptions()
	run := c.define(o)
	switch err := o.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		return show(fmt.Sprintf("Usage: mpirun -n RANKS monbench %s [OPTION...]\n\n%s\n\nOptions:\n%s",
			c.name, c.help, o.help())), false
	case err != nil:
		return refuse("%v; see monbench %s --help", err, c.name), false
	case o.NArg() > 0:
		return refuse("%s takes only options, not %q", c.name, o.Arg(0)), false
	}
	return func(world mpi.World, stdout io.Writer) error {
		if rule := c.rule(o); !rule.allows(world.Size) {
			return usagef("%s needs %s, but has %d; start it with mpirun -n %d",
				c.name, rule.words, world.Size, rule.example)
		}
		if err := o.resolve(); err != nil {
			return err
		}
		return run(world, stdout)
	}, true
}

func overview(commands []command) string {
	text := "Usage: mpirun -n RANKS monbench WORKLOAD [OPTION...]\n\n" +
		"MPI workloads whose traffic is known, to check and to time a monitor.\n\nWorkloads:\n"
	for _, c := range commands {
		text += fmt.Sprintf("  %-10s  %s\n", c.name, c.summary)
	}
	return text + "\nmonbench WORKLOAD --help describes one; monbench --version gives the version.\n"
}

func show(text string) job {
	return func(_ mpi.World, stdout io.Writer) error {
		_, err := io.WriteString(stdout, text)
		return err
	}
}

func refuse(format string, args ...any) job {
	return func(mpi.World, io.Writer) error { return usagef(format, args...) }
}
