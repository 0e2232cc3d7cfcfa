package keeper

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"gomon/monitor/counters"
	"gomon/monitor/prof"
)

// watchInterval is the longest that a death goes unnoticed.
const watchInterval = 50 * time.Millisecond

func (k *keeper) watch() {
	for range time.Tick(watchInterval) {
		k.mu.Lock()
		ranks := slices.Collect(maps.Values(k.ranks))
		k.mu.Unlock()
		for _, r := range ranks {
			switch {
			case !r.mu.TryLock(): // it is being served, which can take long
			case !r.dropped && r.isGone():
				go k.bury(r)
			default:
				r.mu.Unlock()
			}
		}
	}
}

// isGone goes by the lock on the counter file where there is one: a process id
// can be reused, and means nothing in another namespace.
func (r *rank) isGone() bool {
	if r.live != nil {
		if !r.live.isKept() {
			return true
		}
		if locked, err := r.live.isLocked(); err == nil {
			return !locked
		}
	}
	return r.hostPID == 0 || syscall.Kill(r.hostPID, 0) != nil
}

// bury stores what a dead rank had counted, drops the rank and releases its lock.
// If that fails the counter file stays, and monagg reads it.
func (k *keeper) bury(r *rank) {
	defer r.mu.Unlock()
	defer k.drop(r)
	if r.live == nil || !r.live.isKept() {
		return
	}
	p, err := k.lastProfile(r)
	if err != nil {
		r.keepHostFile()
		return
	}
	// One file for all ranks comes first, as the keeper may have only moments left.
	r.conclude(p)
	var published []<-chan struct{}
	for _, post := range r.posts {
		published = append(published, post.host.hurry())
	}
	await(published...)
	if r.wantsFiles() {
		defer k.writing()()
		if _, err := k.storeUnasked(r, r.wholeStem(), p); err != nil {
			r.keepHostFile()
			return
		}
	}
	_ = os.Remove(filepath.Join(pathOf(r.liveDir), r.liveName)) // monagg recover may have been quicker
}

func (k *keeper) lastProfile(r *rank) (*prof.Profile, error) {
	died := time.Now()
	defer k.writing()()
	data, err := r.live.read()
	if err != nil {
		return nil, err
	}
	p, err := counters.Decode(data)
	if err != nil {
		return nil, err
	}
	p.LastedUntil(died.UTC().Truncate(time.Microsecond))
	if p.State != nil {
		p.State.Condition = prof.Dead
	}
	return p, nil
}
