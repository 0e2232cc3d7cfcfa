package hang

import (
	"testing"

	"gomon/monitor/prof"
)

// What rank 1 has sent on any communicator but the world may be in its shared entry.
func TestPastALimitOnlyTheWorldGivesAProof(t *testing.T) {
	for _, kind := range []prof.AwaitKind{prof.Receive, prof.Collectively} {
		for _, c := range []struct {
			comm   prof.CommID
			flags  prof.Flags
			proven bool
		}{{77, 0, true}, {77, prof.Overflow, false}, {prof.WorldComm, prof.Overflow, true}} {
			profiles := ring(3)
			for _, p := range profiles {
				p.Comms = append(p.Comms, prof.Comm{ID: 77, Members: prof.GroupOf(0, 1, 2)})
			}
			await := &profiles[0].State.Threads[0].Awaits[0]
			await.Kind, await.Comm = kind, c.comm
			profiles[1].Phase.Flags |= c.flags
			report := judged(t, runOf(profiles), nil)
			if (report.Verdict == Deadlocked) != c.proven || !c.proven && report.Causes[0].Kind != "long-call" {
				t.Errorf("%s, %+v:\n%+v", kind, c, report)
			}
		}
	}
}
