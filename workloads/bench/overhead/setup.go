package main

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"gomon/workloads/internal/bench"
	"gomon/workloads/launch"
)

const (
	// prefix is where a monitor writes, in the job's directory.
	prefix = "profile"
	probes = "workloads/bench/overhead/probes/"

	// No job has more ranks than cores, so none need yield.
	busyWaiting = "OMPI_MCA_mpi_yield_when_idle=0"

	noMonitor, ompiMonitor, gomon = "none", "Open MPI's", "gomon"
	// control is a second bare run, which shows the noise.
	control, gomonUntimed = "none again", "GOMON_TIME=0"
	emptyWrappers         = "empty wrappers"
)

// setup is an MPI with one monitor, or with none.
type setup struct {
	name, monitor string
	isPeer        bool        // its results are in a form of its own
	mpi           *launch.MPI // nil for the mock
	dir           string      // of the programs built for it
	env           []string
	jobs          []job
	samples       map[string][]float64 // by probe, one for each round
}

// under returns a copy of the set-up with a monitor.
func (s *setup) under(monitor string, env ...string) *setup {
	other := *s
	other.monitor, other.env, other.samples = monitor, slices.Concat(s.env, env), map[string][]float64{}
	return &other
}

func preload(build string) []string {
	return []string{"LD_PRELOAD=" + filepath.Join(build, "lib", "libgomon.so"), "GOMON_OUTPUT=" + prefix}
}

// prepare builds the programs against each MPI, and lists the set-ups.
func prepare(ctx context.Context, build string) ([]*setup, error) {
	var setups []*setup
	add := func(model setup, monitor string, env ...string) {
		setups = append(setups, model.under(monitor, env...))
	}
	for _, mpi := range []*launch.MPI{launch.OpenMPI, launch.MPICH} {
		dir := filepath.Join(build, "bench", mpi.Name)
		if err := mpi.Check(); err != nil {
			return nil, err
		}
		if err := launch.RunAll(ctx, mpi.Env, append([]string{"make", "monbench", "BUILD=" + dir}, mpi.MakeVariables()...),
			bench.Compile(mpi.CC, probes+"calls.c", dir+"/calls"),
			bench.Compile(mpi.CC, probes+"empty.c", dir+"/empty.so", "-shared", "-fPIC", "-ldl"),
			bench.Compile(mpi.CC, probes+"stub/parallel.c", dir+"/parallel.so", "-shared", "-fPIC"),
			bench.Compile("gcc", probes+"stub/stub.c", dir+"/libstub.so", "-shared", "-fPIC"),
			bench.Compile("gcc", probes+"stub/serial.c", dir+"/serial.so", "-shared", "-fPIC", dir+"/libstub.so"),
			bench.Compile("gcc", probes+"stub/host.c", dir+"/stub_host", "-ldl")); err != nil {
			return nil, err
		}
		model := setup{name: mpi.Name, mpi: mpi, dir: dir, env: []string{busyWaiting}, jobs: []job{calls, spacedCalls, callsOnTwo, besideStub}}
		if mpi == launch.OpenMPI {
			model.jobs = append(model.jobs, netpipe)
		}
		add(model, noMonitor)
		add(model, control)
		add(model, gomon, preload(build)...)
		add(model, gomonUntimed, append(preload(build), "GOMON_TIME=0")...)
		if mpi != launch.OpenMPI {
			continue
		}
		add(model, ompiMonitor, launch.OpenMPIMonitor(prefix)...)
		model.jobs, model.isPeer = []job{calls, spacedCalls}, true
		add(model, emptyWrappers, "LD_PRELOAD="+dir+"/empty.so")
		for _, name := range slices.Sorted(maps.Keys(*peers)) {
			library, err := filepath.Abs((*peers)[name])
			if err == nil {
				_, err = os.Stat(library) // the loader would go on without it, and it would seem free
			}
			if err != nil {
				return nil, fmt.Errorf("--peer %s: %w", name, err)
			}
			add(model, name, "LD_PRELOAD="+library)
		}
	}

	dir := filepath.Join(build, "bench", "mock")
	if err := launch.RunAll(ctx, nil, []string{"mkdir", "-p", dir}, bench.Compile("gcc", probes+"mock.c", dir+"/libmock.so", "-shared", "-fPIC"),
		bench.Compile("gcc", probes+"simulated.c", dir+"/simulated", "-pthread", "-lm", dir+"/libmock.so")); err != nil {
		return nil, err
	}
	for _, ranks := range []int{4, 1 << 20} {
		model := setup{name: fmt.Sprint("mock, ", ranks, " ranks"), dir: dir, env: []string{fmt.Sprint("MOCK_RANKS=", ranks)}, jobs: []job{simulated}}
		add(model, noMonitor)
		add(model, gomon, preload(build)...)
	}
	return setups, nil
}

// measure runs one of the set-up's jobs and keeps its figures.
func (s *setup) measure(ctx context.Context, j job) error {
	dir, err := os.MkdirTemp("", "gomon-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	return s.measureIn(ctx, dir, j)
}

func (s *setup) measureIn(ctx context.Context, dir string, j job) error {
	command := launch.Command{Args: j.args(s)}
	if s.mpi != nil {
		command = s.mpi.Command(j.ranks, command.Args...)
	}
	command.Dir, command.Env, command.Limit = dir, append(command.Env, s.env...), 2**age+5*time.Minute
	out, err := command.Succeed(ctx)
	if err != nil {
		return err
	}
	figures, err := j.parse(out.Stdout + out.Stderr)
	if err != nil {
		return fmt.Errorf("%s printed %q: %w", command, out.Stdout, err)
	}
	for probe, value := range figures {
		s.samples[probe] = append(s.samples[probe], value)
	}
	if s.monitor == noMonitor || s.monitor == control || s.isPeer {
		return nil
	}
	return checkCounted(dir, uint64(figures["sent"]))
}
