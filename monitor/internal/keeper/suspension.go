package keeper

// #include "protocol.h"
import "C"

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"gomon/monitor/hostfile"
	"gomon/monitor/prof"
)

const (
	// The pauses between looks: while the ranks run, and while they are stopped.
	runningInterval, stoppedInterval = 500 * time.Millisecond, 100 * time.Millisecond

	// freshLook is how old a look may be to still say whether the ranks are stopped.
	freshLook = 20 * time.Millisecond

	maxLookDelay, maxStopDelay = time.Duration(C.MAX_LOOK_DELAY), time.Duration(C.MAX_STOP_DELAY)

	// maxWitnesses bounds the cost of a look on a host with many ranks.
	maxWitnesses = 4
)

// suspension finds the time for which all ranks of the host were stopped, and adds it to their
// counter files, where their stopwatches leave it out. A rank that runs again waits for that.
//
// The keeper sees the ranks stopped if it runs on, as after Ctrl-Z. If it was stopped with them,
// it finds its own look overdue, and asks the scheduler whether the ranks ran meanwhile.
// Slurm does both in turn: it stops the ranks, and freezes the whole step 2 s later.
type suspension struct {
	mu        sync.Mutex
	ranks     func() []*rank // nil until it is started
	lookDue   *int64         // in the clock's page
	last, due time.Duration  // uptimes of the last look and the next
	witnesses map[*rank]witness
	isStopped bool
	// heldUp is the last time that the keeper's look was overdue, from the look before until this one.
	heldUp struct{ from, until time.Duration }
}

func (s *suspension) start(lookDue *int64, ranks func() []*rank) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ranks, s.lookDue, s.last = ranks, lookDue, uptime()
	s.due = s.last
	go func() {
		for {
			time.Sleep(s.lookIfDue() - uptime())
		}
	}()
}

// lookIfDue returns when the next look is due.
func (s *suspension) lookIfDue() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := uptime(); s.ranks != nil && now >= s.due {
		s.look(now)
	}
	return s.due
}

// lasts reports whether the ranks are stopped. Any suspension before now is then in their
// files, and no later one will reach back beyond now.
func (s *suspension) lasts() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := uptime(); s.ranks != nil && now-s.last > freshLook {
		s.look(now)
	}
	return s.isStopped
}

// blindFor returns for how long the keeper has been unable to see a rank die: 0 unless it was held up just now.
func (s *suspension) blindFor() time.Duration {
	s.lookIfDue()
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := uptime(); now-s.heldUp.until < maxLookDelay {
		return now - s.heldUp.from
	}
	return 0
}

func (s *suspension) look(now time.Duration) {
	ranks := slices.DeleteFunc(s.ranks(), func(r *rank) bool { return r.live == nil })
	slices.SortFunc(ranks, func(a, b *rank) int { return cmp.Compare(a.rank, b.rank) })
	wasStopped, isOverdue := s.isStopped, now > s.due+maxLookDelay
	s.isStopped = len(ranks) > 0 && !slices.ContainsFunc(ranks, func(r *rank) bool { return hostfile.ConditionOf(r.hostPID) != prof.Stopped })
	evidence := s.hearWitnesses(ranks, now-s.last)
	if s.isStopped || wasStopped || isOverdue {
		ranUntil := s.last + evidence.longestRun
		for _, r := range ranks {
			ranUntil = max(ranUntil, r.live.lastReading())
		}
		if s.isStopped || !isOverdue || evidence.showsStop(wasStopped) && ranUntil < s.due+maxStopDelay {
			for _, r := range ranks {
				r.live.addStopped(max(now-ranUntil, 0))
			}
		}
	}
	if isOverdue {
		s.heldUp.from, s.heldUp.until = s.last, now
	}
	if s.last, s.due = now, now+stoppedInterval; !s.isStopped {
		s.due = now + runningInterval
		atomic.StoreInt64(s.lookDue, int64(s.due))
	}
}

// hearWitnesses compares what the scheduler says of a few ranks with the last look.
func (s *suspension) hearWitnesses(ranks []*rank, elapsed time.Duration) (all testimony) {
	before := s.witnesses
	s.witnesses = map[*rank]witness{}
	for _, r := range ranks[:min(len(ranks), maxWitnesses)] {
		total, err := readSchedule(r.hostPID)
		if err != nil { // it has just ended, or is in another pid namespace
			continue
		}
		earlier, isKnown := before[r]
		if !isKnown {
			earlier = witness{total: r.scheduleAtJoin}
		}
		s.witnesses[r] = earlier.after(total, elapsed)
		all.add(earlier, s.witnesses[r])
	}
	return all
}
