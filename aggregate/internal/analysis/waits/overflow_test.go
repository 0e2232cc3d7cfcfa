package waits

import (
	"math/rand/v2"
	"testing"

	"gomon/monitor/prof"
)

// Rank 2 is late. Rank 1 has passed a limit, and recorded its waits on the other communicator to nobody.
func TestNoBlameOnACommunicatorWhoseMemberHasOverflowed(t *testing.T) {
	for comm, blamed := range map[prof.CommID]bool{prof.WorldComm: true, 77: false} {
		s := simulate(rand.New(rand.NewPCG(1, 2)), 4, false)
		for range 400 {
			s.work(3*ms, 2)
			s.collective("MPI_Wait", comm, upTo(4))
		}
		if s.profiles[1].Phase.Flags |= prof.Overflow; !blamed {
			wait := &s.profiles[1].Timing.Waits[0]
			wait.Comm, wait.Peer = prof.NoComm, prof.UnknownPeer
		}
		if got := attributed(t, s.finish(t)); got[0]+got[1]+got[3] > 0 || (got[2] > 0) != blamed {
			t.Errorf("on %s the waits are attributed to %v", comm, got)
		}
	}
}
