package keeper

import (
	"fmt"
	"os"
	"time"
)

// schedule is what the scheduler has done with a process's first thread.
type schedule struct {
	runnable time.Duration // on a core, or waiting for one
	turns    int64         // on a core
}

func readSchedule(pid int) (s schedule, err error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/schedstat", pid))
	if err != nil {
		return s, err
	}
	var running, waiting time.Duration
	_, err = fmt.Sscan(string(text), &running, &waiting, &s.turns)
	s.runnable = running + waiting
	return s, err
}

// witness is a rank's schedule at a look: in all, and in the interval since the look before.
type witness struct {
	total, latest schedule
	interval      time.Duration
}

func (w witness) after(total schedule, interval time.Duration) witness {
	return witness{total, schedule{total.runnable - w.total.runnable, total.turns - w.total.turns}, interval}
}

// testimony is what the witnesses say of an interval in which the keeper did not run.
type testimony struct {
	longestRun   time.Duration
	someoneSlept bool // throughout, whereas a stop would have woken it
	someoneBroke bool // with its habit, as a stop would have made it
}

func (t *testimony) add(before, now witness) {
	t.longestRun = max(t.longestRun, now.latest.runnable)
	t.someoneSlept = t.someoneSlept || now.latest == schedule{}
	// A rank that naps in a loop takes as little time as a stopped one, but goes on waking at its usual rate.
	usual := float64(before.latest.turns) / before.interval.Seconds()
	napsOn := before.interval > 0 && before.latest.runnable < before.interval/2 &&
		now.latest.turns > 2*before.latest.turns+3 && float64(now.latest.turns) > usual*now.interval.Seconds()/2
	t.someoneBroke = t.someoneBroke || !napsOn
}

// showsStop leaves it to the caller to judge the longest run. A rank that was stopped already is not woken by a stop.
func (t *testimony) showsStop(wasStopped bool) bool {
	return t.someoneBroke && (wasStopped || !t.someoneSlept)
}
