package recovery

import (
	"fmt"
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"gomon/monitor/counters"
	"gomon/monitor/prof"
)

const (
	dyingTime  = 5 * time.Second        // how long ranks may outlast the launcher that killed them
	killTime   = 500 * time.Millisecond // how long a signal may take to arrive
	keeperTime = 200 * time.Millisecond // how long a keeper needs to store a dead rank's profile
)

// Listing reads the counter files that are there at the moment.
type Listing func() ([]*counters.File, []error)

// AfterDeaths returns what read finds once no rank in it lives, or those that
// do have had time to die.
func AfterDeaths(read Listing) ([]*counters.File, []error) { return await(read, dyingTime) }

// AfterKills is AfterDeaths for ranks that may be in good health: it gives that
// much time only to those that show signs of dying.
func AfterKills(read Listing) ([]*counters.File, []error) { return await(read, killTime) }

// await waits for living ranks: for least in any case, and up to dyingTime while some are dying.
func await(read Listing, least time.Duration) ([]*counters.File, []error) {
	isLive := func(f *counters.File) bool { return f.Live }
	for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		files, errs := read()
		if waited := time.Since(start); !slices.ContainsFunc(files, isLive) || waited >= dyingTime || waited >= least && !someDying(files) {
			return afterKeeper(read, files, errs)
		}
	}
}

// afterKeeper leaves dead ranks to their keeper for as long as their number falls. Storing them at the
// same time would lose none, but the keeper moves an earlier run's files to earlier/, and recovery renames them.
func afterKeeper(read Listing, files []*counters.File, errs []error) ([]*counters.File, []error) {
	for before := math.MaxInt; ; files, errs = read() {
		dead := 0
		for _, f := range files {
			if !f.Live && f.CutShort() {
				dead++
			}
		}
		if dead == 0 || dead >= before {
			return files, errs
		}
		before = dead
		time.Sleep(keeperTime)
	}
}

// someDying includes the ranks of a job that has lost one, since its launcher kills the rest.
func someDying(files []*counters.File) bool {
	lost := map[prof.World]bool{}
	for _, f := range files {
		if !f.Live && f.CutShort() && f.Run.HasOwnJob() {
			lost[f.Run.World()] = true
		}
	}
	host, _ := os.Hostname() // on an error no process is looked at
	return slices.ContainsFunc(files, func(f *counters.File) bool {
		return f.Live && (lost[f.Run.World()] || f.Run.Host == host && isDying(f.Run.PID, f.Run.Size > 1))
	})
}

var launcherName = regexp.MustCompile(`mpirun|mpiexec|orte|prte|hydra|slurm`)

// isDying reports whether the process is ending, has a fatal signal waiting, or
// has lost the launcher that it needs. The fields are those of proc_pid_stat(5).
func isDying(pid int, launched bool) bool {
	const (
		ending = 0x4 | 0x200 | 0x400 // PF_EXITING, PF_DUMPCORE, PF_SIGNALED
		fatal  = 1<<(syscall.SIGKILL-1) | 1<<(syscall.SIGTERM-1)
	)
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // it may be in a container of its own
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	field := func(n int) uint64 {
		value, _ := strconv.ParseUint(fields[n-3], 10, 64)
		return value
	}
	if len(fields) < 29 {
		return false
	}
	parent, flags, pending := field(4), field(9), field(31)
	first, _ := os.ReadFile("/proc/1/comm") // in a container, that can be the launcher
	return flags&ending != 0 || pending&fatal != 0 || launched && parent == 1 && !launcherName.Match(first)
}
