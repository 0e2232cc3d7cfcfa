//go:build mpi

package monbench

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"gomon/monitor/prof"
	"gomon/workloads/internal/traffic"
	"gomon/workloads/mpi"
)

const checkUsage = "LD_PRELOAD=/path/to/libgomon.so mpirun -n 4 monbench check"

// differencesShown is the most that one rank prints for one run.
const differencesShown = 5

var checkCommand = command{
	name:    "check",
	summary: "run all of the above under gomon, and compare its counts",
	help: `On any number of ranks, with libgomon.so preloaded: runs each workload briefly,
as a phase of its own. Every rank compares its profile with the traffic that the
workload must cause. The exit status is 1 if any count differs.

Example:
  ` + checkUsage,
	ranks: anyRanks,
	define: func(o *options) job {
		format := o.format()
		return func(world mpi.World, stdout io.Writer) error { return check(world, format, stdout) }
	},
}

// checker runs workloads as phases, and judges this rank's profile of each.
type checker struct {
	world  mpi.World
	phases *mpi.Phases
	prefix string // of this rank's files
}

func check(world mpi.World, format *format, stdout io.Writer) error {
	if err := validateCheck(world); err != nil {
		return err
	}
	phases, err := mpi.BeginPhases()
	if errors.Is(err, mpi.ErrNoMonitor) {
		return errNoShim
	} else if err != nil {
		return err
	}
	// A folder for each rank needs no shared file system.
	dir, err := os.MkdirTemp("", "monbench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	r, failed, err := checker{world, phases, filepath.Join(dir, "check")}.all()
	if err := errors.Join(err, phases.Close()); err != nil {
		return err
	}
	if err := format.write(stdout, r); err != nil || failed == 0 {
		return err
	}
	return sharedError{fmt.Errorf("the counts were wrong in %d of %d runs", failed, len(r.rows)), exitFailed}
}

var errNoShim = usagef("check needs libgomon.so preloaded on every rank; start it as\n  %s", checkUsage)

func validateCheck(world mpi.World) error {
	if world.Size == 1 && !mpi.Launched() {
		return usagef("check needs a launcher; start it as\n  %s", checkUsage)
	}
	for _, trigger := range []string{"GOMON_EVERY", "GOMON_INTERVAL"} {
		if !world.All(os.Getenv(trigger) == "") {
			return usagef("check cuts its own phases; unset %s", trigger)
		}
	}
	return nil
}

func (c checker) all() (r results, failed int, err error) {
	r = newResults("workload", "result", "ranks", "wrong_ranks", "options")
	for _, command := range workloads {
		for _, args := range command.checks {
			ranks, wrong, err := c.one(command, args)
			if err != nil {
				return r, failed, err
			}
			result := "ok"
			if ranks == 0 {
				result = "too few ranks"
			} else if wrong > 0 {
				result = "mismatch"
				failed++
			}
			r.add(command.name, result, ranks, wrong, args)
		}
	}
	return r, failed, nil
}

// one makes a run on as many ranks as it can use, which may be none, and counts
// the ranks whose profile is wrong. The ranks left out must have an empty one.
func (c checker) one(command command, args string) (ranks, wrong int, err error) {
	label := strings.TrimSpace(command.name + " " + args)
	o := newOptions()
	work := command.define(o)
	if err := cmp.Or(o.Parse(strings.Fields(args)), o.resolve()); err != nil {
		return 0, 0, fmt.Errorf("%s: %w", label, err)
	}
	if ranks = command.rule(o).most(c.world.Size); ranks == 0 {
		return 0, 0, nil
	}
	plan := traffic.NewRankPlan(c.world.Size, c.world.Rank)
	if err := c.phases.Record(c.prefix, func() error { return c.run(work, ranks, plan) }); err != nil {
		// Not wrapped: the ranks left out know nothing of it, so the job must abort.
		return 0, 0, errors.New(label + ": " + err.Error())
	}
	observed, err := c.takeProfile()
	if !c.world.All(err != nil || observed[0].Version > 0) {
		return 0, 0, errNoShim // Open MPI's own monitor served the variable
	}
	var differences []string
	if err != nil {
		differences = []string{fmt.Sprintf("rank %d has no profile: %v", c.world.Rank, err)}
	} else {
		differences = traffic.Diff(traffic.TallyOf(observed), traffic.TallyOf(plan[c.world.Rank:][:1]))
	}
	c.report(label, differences)
	return ranks, c.world.Count(len(differences) > 0), nil
}

// run runs a workload on the first ranks, and adds this rank's traffic to plan.
func (c checker) run(work job, ranks int, plan traffic.Plan) error {
	team := c.world
	if ranks < team.Size {
		team = team.Split(team.Rank < ranks)
		defer team.Free()
	}
	if c.world.Rank >= ranks {
		return nil
	}
	team.Expected, _ = plan.World().Split(func(rank int) bool { return rank < ranks })
	return work(team, io.Discard)
}

// takeProfile removes the file, so that it cannot pass for the next run's.
func (c checker) takeProfile() ([]*prof.Profile, error) {
	path := fmt.Sprintf("%s.%d.prof", c.prefix, c.world.Rank)
	profiles, err := prof.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return profiles, os.Remove(path)
}

func (c checker) report(label string, differences []string) {
	for i, difference := range differences {
		if i == differencesShown {
			fmt.Fprintf(os.Stderr, "monbench: %s: rank %d has %d more differences\n", label, c.world.Rank, len(differences)-i)
			return
		}
		fmt.Fprintf(os.Stderr, "monbench: %s: %s\n", label, difference)
	}
}
