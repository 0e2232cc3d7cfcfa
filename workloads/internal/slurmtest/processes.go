package slurmtest

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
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
