package counters

import (
	"bytes"
	"slices"
	"testing"

	"gomon/internal/must"
	"gomon/monitor/prof"
)

// The shim wrote this, and it must never change. The answers follow from testdata/version3.c.
const siteModeRank = "testdata/version3-dead.counters"

func TestVersion3(t *testing.T) {
	data := load(t, siteModeRank)
	p, err := Decode(data)
	must.Succeed(t, err)
	if len(p.Timing.Waits) != 1 || p.Timing.TickSampled || p.Run.Launch == "" {
		t.Fatalf("got %+v with %+v", p.Run, p.Timing)
	}
	wait := p.Timing.Waits[0]
	if want := []prof.Candidate{{Peer: 1, Time: wait.Time}, {Peer: 2, Time: wait.Time}}; wait.Peer != prof.UnknownPeer || !slices.Equal(wait.Candidates, want) {
		t.Errorf("the wait is %+v, want the candidates %+v", wait, want)
	}
	head, spool := ReadSpool(bytes.NewReader(data))
	if want := (Spool{"/mnt/spool", "/mnt/app", 256 << 20, false}); spool != want || head.Process() != p.Process() {
		t.Errorf("the spool is %+v, of %+v", spool, head)
	}
}

func TestOtherFilesHaveNoSpool(t *testing.T) {
	for _, data := range [][]byte{nil, load(t, timedDeadRank), load(t, siteModeRank)[:200]} {
		if head, spool := ReadSpool(bytes.NewReader(data)); head != nil {
			t.Errorf("%d bytes give %+v", len(data), spool)
		}
	}
}
