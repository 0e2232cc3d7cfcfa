package cli

import (
	"fmt"
	"testing"
	"time"

	"gomon/monitor/prof"
)

// stoppedOn puts two ranks on each host, and stops the hosts for so many milliseconds. Each rank
// works for 2 s, and waits for rank 0 as long as another host is stopped and its own is not.
func stoppedOn(hosts ...int) profileEdit {
	return func(p *prof.Profile) {
		own, longest := hosts[p.Rank/2], max(hosts[0], hosts[1])
		working(2000+longest-own, 0, 2000)(p)
		p.Run.Host, p.Timing.Stopped = fmt.Sprint("node", p.Rank/2), time.Duration(own)*time.Millisecond
		p.Phase.End = p.Phase.Begin.Add(p.Timing.Wall + p.Timing.Stopped)
	}
}

func TestSuspensionIsLeftOut(t *testing.T) {
	enterTimedRuns(t, stoppedOn(0, 0), stoppedOn(6000, 6000))
	contains(t, squeezed(monagg(t, "b", 0)), "Time 2.00 s (and stopped for 6.00 s)", "Cause none in MPI", "2.00 s, and stopped for 6.00 s ==")
	contains(t, monagg(t, "findings --phase 1-2 --format json b", 0), `{"seconds":4,`, `"findings":[],"stopped_seconds":12}`)
	contains(t, monagg(t, "export --table ranks --phase all b", 0), "all,3,node1,2,0,0,6,")
	equal(t, firstLine(monagg(t, "diff prof b", 0, "B was stopped for 6.00 s")), "No clear change in time: 2.00 s against 2.00 s.")
	monagg(t, "history add --db runs.db b", 0)
	contains(t, monagg(t, "history list --db runs.db --format json", 0), `"seconds": 2,`)

	// The keepers of two hosts see one suspension begin at different moments.
	enterJob(t, 4, stoppedOn(6000, 5300))
	contains(t, monagg(t, "findings --format json prof", 0), `"findings":[]`)
}

func TestStoppedHostIsTheCause(t *testing.T) {
	enterTimedRuns(t, stoppedOn(0, 0), stoppedOn(6000, 0))
	text := squeezed(monagg(t, "findings b", 0))
	contains(t, text, "Time 8.00 s, 60.0% in MPI", "stopped-host: all ranks on node0 were stopped, and the others waited (about 3.00 s",
		"ranks 0,1 were stopped for up to 6.00 s", "Where MPI_Recv")
	lacks(t, text, "imbalance", "late")
	equal(t, firstLine(monagg(t, "diff prof b", 0)), "B is slower: 8.00 s against 2.00 s (+300.0%), because some of B's hosts were stopped.")

	// Ranks that had ended before a suspension did not wait for it.
	enterJob(t, 4, working(3000, 0, 1500), func(p *prof.Profile) {
		if p.Run.Host = fmt.Sprint("node", p.Rank/2); p.Rank < 2 {
			p.Timing.Stopped = 6 * time.Second
		}
	})
	lacks(t, monagg(t, "findings prof", 0), "stopped-host")
}
