package slurmtest

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"gomon/internal/must"
)

// Process is one on any host of the cluster.
type Process struct {
	Pid  int    // as the head, and so a test, knows it
	Host string // an id that the processes of one host share
}

// Processes lists those of a name that have the session's folder, or something in it, open or as their own.
func (s *Session) Processes(name string) (found []Process) {
	all, _ := filepath.Glob("/proc/[0-9]*") // the pattern is sound; any process may end while it is read
	for _, dir := range all {
		if comm, _ := os.ReadFile(dir + "/comm"); string(comm) != name+"\n" {
			continue
		}
		links, _ := filepath.Glob(dir + "/fd/*")
		if slices.ContainsFunc(append(links, dir+"/cwd"), func(link string) bool {
			target, _ := os.Readlink(link)
			return strings.HasPrefix(target+"/", s.Dir+"/")
		}) {
			pid, _ := strconv.Atoi(filepath.Base(dir))
			host, _ := os.Readlink(dir + "/ns/uts")
			found = append(found, Process{pid, host})
		}
	}
	return found
}

// KillKeepersWithRanks does to the session's running job what Slurm does where it tracks processes by
// cgroup: it sends a node's keeper SIGKILL as the last rank there goes. It returns the keepers.
func (s *Session) KillKeepersWithRanks() []Process {
	s.t.Helper()
	keepers, ranks := s.Processes("gomon-keeper"), s.Processes("app")
	for _, keeper := range keepers {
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
	return keepers
}
