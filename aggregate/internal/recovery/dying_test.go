package recovery

import (
	"os"
	"os/exec"
	"testing"

	"golang.org/x/sys/unix"

	"gomon/monitor/counters"
	"gomon/monitor/prof"
)

func TestOnlySomeRanksAreDying(t *testing.T) {
	ended := exec.Command("true")
	if err := ended.Start(); err != nil {
		t.Fatal(err)
	}
	defer ended.Wait() //nolint:errcheck // only reaped
	if err := unix.Waitid(unix.P_PID, ended.Process.Pid, nil, unix.WEXITED|unix.WNOWAIT, nil); err != nil {
		t.Fatal(err)
	}
	host, _ := os.Hostname()
	rank := func(job string, pid int, live bool) *counters.File {
		return &counters.File{Live: live, Profile: &prof.Profile{
			Run: prof.Run{Job: job, Host: host, PID: pid, Size: 1}, Phase: prof.Phase{Flags: prof.CutShort}}}
	}
	healthy := rank("a", os.Getpid(), true)
	for other, want := range map[*counters.File]bool{
		healthy: false, rank("b", 0, false): false, rank("a", 0, false): true, rank("b", ended.Process.Pid, true): true,
	} {
		if got := someDying([]*counters.File{healthy, other}); got != want {
			t.Errorf("beside %+v: got %v", other.Run, got)
		}
	}
}
