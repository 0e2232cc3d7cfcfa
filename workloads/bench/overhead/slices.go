package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"gomon/workloads/internal/keepers"
)

// slice is how long a job runs at a time. A shared machine changes its speed by a tenth from one second to the next,
// so jobs must change places far more often than that. The keeper takes no pause so short for a suspension.
const slice = 50 * time.Millisecond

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
	for _, g := range gangs {
		g.signal(syscall.SIGCONT)
	}
}
