// Package keepers finds the keepers of a test's job.
package keepers

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Of returns the process ids of those that watch a rank of the job in dir, by the folders that they hold open.
func Of[PID ~int](dir string) (found []PID) {
	processes, _ := filepath.Glob("/proc/[0-9]*") // the patterns are well formed
	for _, process := range processes {
		if name, _ := os.ReadFile(process + "/comm"); string(name) != "gomon-keeper\n" { // it may have ended
			continue
		}
		links, _ := filepath.Glob(process + "/fd/*")
		if slices.ContainsFunc(links, func(link string) bool {
			path, _ := os.Readlink(link) // it may have been closed
			return strings.HasPrefix(path, dir+"/")
		}) {
			pid, _ := strconv.Atoi(filepath.Base(process)) // it is digits
			found = append(found, PID(pid))
		}
	}
	return found
}

// Outlast waits for them to leave. After a job was killed they still write, and would make a removed folder anew.
func Outlast(t testing.TB, dir string) {
	t.Helper()
	for end := time.Now().Add(time.Minute); Of[int](dir) != nil; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("a keeper stayed for a minute after its job")
		}
	}
}
