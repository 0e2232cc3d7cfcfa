package keeper

import (
	"fmt"
	"math"
	"os"
	"strings"
	"time"

	"gomon/monitor/prof"
)

// Runs can share an id, and so a keeper: all in one job of PBS or LSF do.

const forever time.Duration = math.MaxInt64

// keyOfRun returns the key of the host that a member belongs to, or else a new one. The caller holds the keeper's lock.
func (k *keeper) keyOfRun(first hostKey, m *member) hostKey {
	nearest, distance := first, forever
	for key, h := range k.hosts {
		if key == first.ofRun(key.run) {
			if d := h.distanceTo(m); d < distance {
				nearest, distance = key, d
			}
		}
	}
	for run := 0; distance > prof.RunSkew; run++ {
		if key := first.ofRun(run); k.hosts[key] == nil {
			return key
		}
	}
	return nearest
}

func (key hostKey) ofRun(run int) hostKey {
	key.run, key.name.Keeper = run, key.name.Keeper+uint32(run)
	return key
}

// distanceTo returns how long before or after the host's nearest rank a new one started, or for one of another run, forever.
// MPI_Init returns on all ranks at about the same moment.
func (h *host) distanceTo(m *member) time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.members[m.process] != nil {
		return 0
	}
	distance := forever
	for _, other := range h.members {
		if other.rank == m.rank || other.launcher != m.launcher {
			return forever
		}
		distance = min(distance, time.Duration(m.start-other.start).Abs())
	}
	return distance
}

// launcherOf returns the nearest ancestor of a rank that is more than a wrapper around
// it. It is 0 if that cannot be told, or is not needed since the id is the launcher's own.
func launcherOf(p *prof.Profile, pid int) int {
	if p.Run.Job == "" || p.Run.HasOwnJob() {
		return 0
	}
	for pid > 1 {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // without it there is no parent
		_, rest, _ := strings.Cut(string(status), "\nPPid:")
		if _, err := fmt.Sscan(rest, &pid); err != nil {
			return 0
		}
		if children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid)); len(strings.Fields(string(children))) != 1 {
			break
		}
	}
	return pid
}
