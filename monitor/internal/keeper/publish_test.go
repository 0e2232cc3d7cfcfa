package keeper

import (
	"slices"
	"testing"
	"time"
)

// publicationsIn returns the seconds at which a rank causes a publication, if it makes a call every step until it hangs.
func publicationsIn(seconds, step, hang int) (times []int) {
	p, start := publisher{stall: minStall}, time.Now()
	published := status{progress: start}
	for now := range seconds {
		last := min(now, hang) / step * step
		seen := status{progress: start.Add(time.Duration(last) * time.Second), idle: time.Duration(now-last) * time.Second}
		if p.hasChanged(published, seen) {
			published, times = seen, append(times, now)
		}
	}
	return times
}

func TestHangIsPublishedTwice(t *testing.T) {
	if got := publicationsIn(600, 1, 100); !slices.Equal(got, []int{102, 108}) {
		t.Errorf("published at %v", got)
	}
}

func TestLongStepsStopCausingPublications(t *testing.T) {
	if got := publicationsIn(600, 6, 600); !slices.Equal(got, []int{2, 6, 10, 12}) {
		t.Errorf("published at %v", got)
	}
}
