package keeper

import (
	"testing"
	"time"
)

func TestWitnessesTellAStopFromAKeeperThatWasHeldUp(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		rank             string
		before, since    schedule // in the 0.5 s before the last look, and in the 6 s since
		wasStopped, want bool
	}{
		{"computes, and is stopped", schedule{500 * ms, 3}, schedule{100 * ms, 2}, false, true},
		{"naps, and is stopped", schedule{ms, 50}, schedule{ms, 30}, false, true},
		{"sleeps, and is woken by the stop", schedule{}, schedule{ms / 10, 2}, false, true},
		{"naps on", schedule{ms, 50}, schedule{12 * ms, 600}, false, false},
		{"sleeps on", schedule{}, schedule{}, false, false},
		{"has yet to run again", schedule{}, schedule{}, true, true},
		{"was resumed long ago, and naps", schedule{}, schedule{10 * ms, 500}, true, false},
	} {
		var all testimony
		all.add(witness{latest: c.before, interval: 500 * ms}, witness{latest: c.since, interval: 6 * time.Second})
		if got := all.showsStop(c.wasStopped); got != c.want {
			t.Errorf("a rank that %s: that it shows a stop is %v", c.rank, got)
		}
	}
}
