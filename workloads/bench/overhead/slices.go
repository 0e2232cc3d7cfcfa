package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"gomon/workloads/internal/keepers"
)

// slice is how long a job runs at a time. A shared machine changes its speed by a tenth from one second to the next,
// so jobs must change places far more often than that. The keeper takes no pause so short for a suspension.
const slice = 50 * time.Millisecond

// startTime is enough for the jobs of a round to get past MPI_Init.
const startTime = 2 * time.Second

// gang is the processes of a job, which run and stop together.
type gang struct {
	dir       string // the job's own
	program   string // the ranks' name
	size      int    // the ranks, and the keeper if there is one
	processes []*os.Process
}

// gather adds the processes that have started since, the keeper last.
func (g *gang) gather() {
	if len(g.processes) == g.size {
		return
	}
	ranks := keepers.Holding[int](filepath.Base(g.program), func(path string) bool { return path == g.dir })
	for _, pid := range append(ranks, keepers.Of[int](g.dir)...) {
		if !slices.ContainsFunc(g.processes, func(p *os.Process) bool { return p.Pid == pid }) {
			process, _ := os.FindProcess(pid) // it does not fail on Unix
			g.processes = append(g.processes, process)
		}
	}
}

// signal reaches the ranks first, so that they get the same time with a keeper as without.
func (g *gang) signal(signal syscall.Signal) {
	for _, p := range g.processes {
		_ = p.Signal(signal) // it may have ended
	}
}

// shareCores gives each gang a slice in turn until ctx is done, also a gang that has ended. So all clocks run fast by the same factor.
func shareCores(ctx context.Context, gangs []*gang) {
	for turn := 0; ctx.Err() == nil; turn++ {
		g, end := gangs[turn%len(gangs)], time.Now().Add(slice)
		g.signal(syscall.SIGCONT)
		time.Sleep(time.Until(end))
		g.gather()
		g.signal(syscall.SIGSTOP)
	}
}

// measureTogether runs a job on all set-ups at once, in slices, so that they meet the machine in the same state.
// Once the jobs have started they stand still for the age, while other rounds have the cores. The keeper sets
// its pace by the wall clock, so it then works as it does beside a job that has run for so long.
func measureTogether(ctx context.Context, cores sync.Locker, j job, setups []*setup) error {
	var gangs []*gang
	for _, s := range setups {
		dir, err := os.MkdirTemp("", "gomon-bench")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		g := &gang{dir: dir, program: j.args(s)[0], size: j.ranks}
		if s.monitor == gomon {
			g.size++
		}
		gangs = append(gangs, g)
	}

	cores.Lock()
	jobs, running := errgroup.WithContext(ctx)
	for i, s := range setups {
		jobs.Go(func() error { return s.measureIn(running, gangs[i].dir, j) })
	}
	ended := make(chan error, 1)
	go func() { ended <- jobs.Wait() }()
	starting, cancel := context.WithTimeout(running, startTime)
	defer cancel()
	shareCores(starting, gangs)
	isWhole := !slices.ContainsFunc(gangs, func(g *gang) bool { return len(g.processes) != g.size })
	cores.Unlock()

	select {
	case <-time.After(*age):
	case <-running.Done():
	}

	cores.Lock()
	defer cores.Unlock()
	resumed := time.Now()
	shareCores(running, gangs)
	for _, g := range gangs {
		g.signal(syscall.SIGCONT) // a keeper outlives its job
	}
	if err := <-ended; err != nil {
		return err
	}
	wasTimedEarly := slices.ContainsFunc(setups, func(s *setup) bool {
		return s.samples[loop][len(s.samples[loop])-1] > time.Since(resumed).Seconds()
	})
	if !isWhole || wasTimedEarly {
		return fmt.Errorf("%s was not in its untimed steps %s after its launch", gangs[0].program, startTime)
	}
	return nil
}
