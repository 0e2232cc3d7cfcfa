package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"gomon/monitor/prof"
	"gomon/workloads/launch"
)

// prefix is where a monitor writes, in the job's directory.
const prefix = "profile"

// setup is an MPI with one monitor, or with none.
type setup struct {
	mpi      *launch.MPI
	monitor  string
	monbench string
	env      []string
	bare     *setup    // the same MPI with no monitor; nil if this is it
	times    []float64 // nanoseconds per message, one for each round
}

// prepare builds monbench against each MPI, and lists the set-ups.
func prepare(ctx context.Context, build string) ([]*setup, error) {
	var setups []*setup
	for _, mpi := range []*launch.MPI{launch.OpenMPI, launch.MPICH} {
		if err := mpi.Check(); err != nil {
			return nil, err
		}
		dir := filepath.Join(build, "bench", mpi.Name)
		compile := launch.Command{Args: append([]string{"make", "monbench", "BUILD=" + dir}, mpi.MakeVariables()...), Env: mpi.Env}
		if _, err := compile.Succeed(ctx); err != nil {
			return nil, err
		}
		bare := &setup{mpi: mpi, monitor: "none", monbench: filepath.Join(dir, "bin", "monbench")}
		setups = append(setups, bare)
		if mpi.Family == launch.OpenMPIFamily {
			setups = append(setups, bare.with("Open MPI's", launch.OpenMPIMonitor(prefix)...))
		}
		setups = append(setups, bare.with("gomon", "LD_PRELOAD="+filepath.Join(build, "lib", "libgomon.so"), "GOMON_OUTPUT="+prefix))
	}
	return setups, nil
}

func (s *setup) with(monitor string, env ...string) *setup {
	return &setup{mpi: s.mpi, monitor: monitor, monbench: s.monbench, env: env, bare: s}
}

// measure runs one job and keeps its time.
func (s *setup) measure(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "gomon-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	job := s.mpi.Command(1, s.monbench, "selfsend", "--format", "json")
	job.Dir, job.Env = dir, append(job.Env, s.env...)
	out, err := job.Succeed(ctx)
	if err != nil {
		return err
	}
	var rows [1]struct {
		Messages, Trials uint64
		Best             float64 `json:"best_ns"`
	}
	if err := json.Unmarshal([]byte(out.Stdout), &rows); err != nil {
		return fmt.Errorf("monbench printed %q: %w", out.Stdout, err)
	}
	s.times = append(s.times, rows[0].Best)
	if s.bare == nil {
		return nil
	}
	return checkCounted(filepath.Join(dir, prefix+".0.prof"), rows[0].Messages*rows[0].Trials)
}

// checkCounted keeps a monitor that was not counting from passing for a fast one.
func checkCounted(path string, sent uint64) error {
	profiles, err := prof.ReadFile(path)
	if err != nil {
		return fmt.Errorf("the monitor left no profile: %w", err)
	}
	var counted uint64
	for _, p := range profiles {
		for _, f := range p.Flows {
			if f.Kind == prof.P2P {
				counted += f.Msgs
			}
		}
	}
	if counted != sent {
		return fmt.Errorf("the monitor counted %d of %d messages", counted, sent)
	}
	return nil
}
