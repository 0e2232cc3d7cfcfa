package keeper

import (
	"slices"
	"testing"
	"time"
)

// newsIn returns the seconds at which a rank is news, if it makes a call every step until it hangs.
func newsIn(seconds, step, hang int) (news []int) {
	p, start := publisher{stall: minStall}, time.Now()
	published := sighting{progress: start}
	for now := range seconds {
		last := min(now, hang) / step * step
		seen := sighting{progress: start.Add(time.Duration(last) * time.Second), idle: time.Duration(now-last) * time.Second}
		if p.isNews(published, seen) {
			published, news = seen, append(news, now)
		}
	}
	return news
}

func TestHangIsNewsTwice(t *testing.T) {
	if got := newsIn(600, 1, 100); !slices.Equal(got, []int{102, 108}) {
		t.Errorf("news at %v", got)
	}
}

func TestLongStepsStopBeingNews(t *testing.T) {
	if got := newsIn(600, 6, 600); !slices.Equal(got, []int{2, 6, 10, 12}) {
		t.Errorf("news at %v", got)
	}
}
