package keeper

import (
	"testing"
	"time"
)

func TestSamplesTellAStopFromAKeeperThatWasHeldUp(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		rank             string
		before, since    schedstat // in the 0.5 s before the last check, and in the 6 s since
		wasStopped, want bool
	}{
		{"computes, and is stopped", schedstat{500 * ms, 3}, schedstat{100 * ms, 2}, false, true},
		{"naps, and is stopped", schedstat{ms, 50}, schedstat{ms, 30}, false, true},
		{"sleeps, and is woken by the stop", schedstat{}, schedstat{ms / 10, 2}, false, true},
		{"naps on", schedstat{ms, 50}, schedstat{12 * ms, 600}, false, false},
		{"sleeps on", schedstat{}, schedstat{}, false, false},
		{"has yet to run again", schedstat{}, schedstat{}, true, true},
		{"was resumed long ago, and naps", schedstat{}, schedstat{10 * ms, 500}, true, false},
	} {
		var all evidence
		all.add(sample{growth: c.before, interval: 500 * ms}, sample{growth: c.since, interval: 6 * time.Second})
		if got := all.showsStop(c.wasStopped); got != c.want {
			t.Errorf("a rank that %s: that it shows a stop is %v", c.rank, got)
		}
	}
}
