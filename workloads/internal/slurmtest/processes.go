package slurmtest

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"gomon/internal/must"
	"gomon/workloads/internal/keepers"
)

// Process is one on any host of the cluster.
type Process struct {
	Pid  int    // as the head, and so a test, knows it
	Host string // an id that the processes of one host share
}

// Processes lists those of a name that have the session's folder, or something in it, open or as their own.
func (s *Session) Processes(name string) (found []Process) {
	for _, pid := range keepers.Holding[int](name, func(path string) bool { return strings.HasPrefix(path+"/", s.Dir+"/") }) {
		host, _ := os.Readlink(fmt.Sprintf("/proc/%d/ns/uts", pid)) // it may have ended
		found = append(found, Process{pid, host})
	}
	return found
}

// KillKeepersWithRanks does to the session's running job what Slurm does where it tracks processes by
// cgroup: it sends a node's keeper SIGKILL as the last rank there goes. It returns the keepers.
func (s *Session) KillKeepersWithRanks() []Process {
	s.t.Helper()
	found, ranks := s.Processes("gomon-keeper"), s.Processes("app")
	for _, keeper := range found {
		process, err := os.FindProcess(keeper.Pid)
		must.Succeed(s.t, err)
		var exits []int
		for _, rank := range ranks {
			if rank.Host == keeper.Host {
				exit, err := unix.PidfdOpen(rank.Pid, 0)
				must.Succeed(s.t, err)
				exits = append(exits, exit)
			}
		}
		go func() {
			for _, exit := range exits {
				for ready := 0; ready <= 0; { // a signal interrupts it
					ready, _ = unix.Poll([]unix.PollFd{{Fd: int32(exit), Events: unix.POLLIN}}, -1)
				}
				_ = unix.Close(exit) // only waited for
			}
			_ = process.Kill() // it may have left by itself
		}()
	}
	return found
}
