package probe

import (
	"golang.org/x/sys/unix"

	"gomon/monitor/prof"
)

func init() {
	Register(Probe{Measure: prof.Measure{Name: "cpu", Title: "CPU time", Unit: prof.Nanoseconds, Rule: prof.Sum}, Column: 1, Read: cpuTime})
}

// cpuTime is that of all the process's threads, ended ones too, in user and kernel mode.
func cpuTime(pid int) (uint64, error) {
	const schedulerClock = 2
	var used unix.Timespec
	err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &used) // the id that clock_getcpuclockid gives
	return uint64(used.Nano()), err
}
