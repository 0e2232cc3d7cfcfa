package keeper

import (
	"os"
	"path/filepath"
	"time"
)

// retryDelay is the pause before another try, if the rank was ending the phase itself.
const retryDelay = time.Millisecond

// tick ends the rank's open phase if its time is up, and sets the timer again.
func (k *keeper) tick(r *rank, origin time.Time, interval time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.dropped || r.isGone() {
		return
	}
	if k.suspension.isOngoing() {
		r.timer.Reset(stoppedInterval)
		return
	}
	next, err := k.cut(r, origin, interval)
	if err != nil { // the phase stays open, so nothing is lost
		r.timedErr, next = err, time.Since(origin).Truncate(interval)+interval
	}
	r.timer.Reset(max(time.Until(origin.Add(next)), retryDelay))
}

// cut returns when the next cut is due, from the origin. The file is stored before
// the next phase opens: after a kill in between, the same phase is written again.
func (k *keeper) cut(r *rank, origin time.Time, interval time.Duration) (time.Duration, error) {
	cut := r.live.BeginCut()
	if cut == nil {
		return 0, nil
	}
	due := time.Duration(cut.Ticks+1) * interval
	late := time.Since(origin) - due
	if late < 0 {
		return due, nil
	}
	periods := uint64(1)
	if late > maxTickDelay {
		periods += uint64(late / interval)
	}

	defer k.limiter.acquire(r.live.Size())()
	if isOpen, err := cut.Read(uptime); err != nil || !isOpen {
		return 0, err
	}
	end, endUptime := time.Now(), uptime()
	r.meter.Mark(end, 0)
	p, err := cut.Profile(end, endUptime)
	if err != nil {
		return 0, err
	}
	r.meter.Measure(p)
	var path string
	if r.wantsFiles() {
		if path, err = k.storeInOutput(r, filepath.Base(p.Phase.Prefix)+r.suffix, p); err != nil {
			return 0, err
		}
	}
	if !cut.Commit(periods) {
		// The rank has ended this phase itself, and sends its own profile of it.
		if path == "" {
			return 0, nil
		}
		return 0, os.Remove(path)
	}
	r.spoolPhase(p)
	return due + time.Duration(periods)*interval, nil
}
