package survival

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gomon/internal/must"
	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

// runLimited runs the harm program with no launcher, under a command that limits its threads, and also returns the system
// calls of all its processes. The limit does not bind root, and counts afresh in each user namespace.
func runLimited(t *testing.T, command ...string) (result *mpitest.Result, trace string) {
	t.Helper()
	dir := t.TempDir()
	must.Succeed(t, os.Chmod(filepath.Dir(dir), 0o755))
	must.Succeed(t, os.Chmod(dir, 0o777))
	mpitest.Run(t, mpitest.Job{Args: []string{"install", mpitest.Shim(t), harmJob(t, launch.MPICH, "").Args[0], dir}, Bare: true})
	log := filepath.Join(t.TempDir(), "trace")
	args := []string{"strace", "--follow-forks", "--output", log, "--trace=execve,exit_group"}
	if os.Geteuid() == 0 {
		args = append(args, "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")
	}
	args = slices.Concat(args, []string{"unshare", "--map-current-user"}, command, []string{"env", "LD_PRELOAD=./libgomon.so", "./harm", "nothing"})
	result = mpitest.Run(t, mpitest.Job{Args: args, Env: launch.MPICH.Env, Dir: dir, Bare: true})
	for _, name := range []string{"libgomon.so", "harm"} {
		must.Succeed(t, os.Remove(filepath.Join(dir, name)))
	}
	data, err := os.ReadFile(log)
	must.Succeed(t, err)
	return result, string(data)
}

func keepersStarted(trace string) int { return strings.Count(trace, `["gomon-keeper"`) }

func TestNoKeeperStartsWithoutRoomForItsThreads(t *testing.T) {
	for _, limit := range []int{2, 3, 8, 32} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			result, trace := runLimited(t, "prlimit", fmt.Sprint("--nproc=", limit))
			result.ExpectWarning(t, "no room", "ulimit -u")
			expectRawCounters(t, result)
			if n := keepersStarted(trace); n != 0 {
				t.Errorf("%d keepers were started", n)
			}
		})
	}
}

func TestKeeperStartsWithJustEnoughThreads(t *testing.T) {
	result, trace := runLimited(t, "prlimit", "--nproc=40")
	expectQuietEnd(t, result)
	expectBothPhases(t, result)
	if n := keepersStarted(trace); n != 1 {
		t.Errorf("%d keepers were started", n)
	}
}

// The limit under which a user namespace was made holds within it, where nothing shows it: as with a cgroup's.
func TestKeeperLeavesAtOnceWhenItGetsNoThread(t *testing.T) {
	for _, limit := range []int{4, 6} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			result, trace := runLimited(t, "prlimit", fmt.Sprint("--nproc=", limit, ":"), "unshare", "--map-current-user", "prlimit", "--nproc=1000:")
			result.ExpectWarning(t, "ulimit -u")
			expectRawCounters(t, result)
			if n := keepersStarted(trace); n == 0 || n > 5 || strings.Contains(trace, "SIGABRT") {
				t.Errorf("%d keepers were started, and none should abort:\n%s", n, trace)
			}
		})
	}
}
