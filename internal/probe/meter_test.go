package probe_test

import (
	"os"
	"slices"
	"testing"
	"time"

	"gomon/internal/probe"
	"gomon/monitor/prof"
)

func TestFinalizeIsLeftOut(t *testing.T) {
	meter, began := probe.Meter{PID: os.Getpid(), MissedFinalize: func() bool { return false }}, time.Unix(1, 0)
	expect := func(want uint64) {
		t.Helper()
		p := &prof.Profile{Phase: prof.Phase{Begin: began}}
		meter.Measure(p)
		if !slices.ContainsFunc(p.Measurements, func(m prof.Measurement) bool { return m.Name == "packets" && m.Value == want }) {
			t.Errorf("no %d packets in %v", want, p.Measurements)
		}
	}
	meter.Mark(began, 0)
	for round := range uint64(2) {
		sent += 3
		meter.SetFinalizing(true, 0)
		sent += 100
		expect(3*round + 3)
		meter.SetFinalizing(false, 0)
		expect(3*round + 3)
	}
}
