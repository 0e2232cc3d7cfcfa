package hostfile

import (
	"bytes"
	"fmt"
	"os"

	"gomon/monitor/prof"
)

// ConditionOf asks the kernel about a process of this host that is known to live.
func ConditionOf(pid int) prof.Condition {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // it may be in a container of its own
	state := bytes.LastIndexByte(stat, ')') + 2
	if state >= len(stat) {
		return prof.Unobserved
	}
	switch stat[state] {
	case 'T', 't':
		return prof.Stopped
	case 'D':
		return prof.DiskSleep
	}
	return prof.Running
}
