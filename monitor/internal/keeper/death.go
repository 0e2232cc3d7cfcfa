package keeper

import (
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"gomon/monitor/counters"
	"gomon/monitor/prof"
)

// The pauses between looks at the ranks. Each look wakes several of Go's threads, so the
// long one serves while the kernel will tell of every rank's exit.
const watchInterval, restInterval = 50 * time.Millisecond, 2 * time.Second

func (k *keeper) watch() {
	for pause := restInterval; ; {
		select {
		case <-k.alarm:
		case <-time.After(pause):
		}
		pause = restInterval
		for _, r := range k.allRanks() {
			if !r.exitIsAhead.Load() {
				pause = watchInterval
			}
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

// heedExit sounds the alarm when the rank's process ends, or at once if that cannot be awaited.
func (k *keeper) heedExit(r *rank) {
	if k.affordsPidfds {
		r.pidfd = openPidfd(r.hostPID)
	}
	r.exitIsAhead.Store(true)
	go func() {
		if raw, err := r.pidfd.SyscallConn(); err == nil {
			_ = raw.Read(func(fd uintptr) bool { // it fails once the rank is dropped
				ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, 0)
				return ready != 0
			})
		}
		r.exitIsAhead.Store(false)
		nudge(k.alarm)
	}()
}

// openPidfd returns nil before Linux 5.10, and for a process in another namespace.
func openPidfd(pid int) *os.File {
	fd, err := unix.PidfdOpen(pid, unix.PIDFD_NONBLOCK)
	if err != nil {
		return nil
	}
	return os.NewFile(uintptr(fd), "pidfd")
}

// isGone goes by the counter file where there is one: a process id
// can be reused, and means nothing in another namespace.
func (r *rank) isGone() bool {
	if r.live != nil {
		if !r.live.isKept() {
			return true
		}
		if live, sure := counters.IsLive(r.live.file, r.hostPID); sure {
			return !live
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
	died := time.Now().Add(-k.suspension.blindFor()) // or later, if its own calls show that
	// One file for all ranks comes first, as the keeper may have only moments left.
	if k.withLastProfile(r, died, func(p *prof.Profile) error { r.conclude(p); return nil }) != nil {
		r.keepHostFile()
		return
	}
	var published []<-chan struct{}
	for _, post := range r.posts {
		published = append(published, post.host.hurry())
	}
	await(published...)
	store := func(p *prof.Profile) error {
		_, err := k.storeUnasked(r, r.wholeStem(), p)
		return err
	}
	if r.wantsFiles() && k.withLastProfile(r, died, store) != nil {
		r.keepHostFile()
		return
	}
	if !r.pledgeCounterFile() {
		_ = os.Remove(filepath.Join(pathOf(r.liveDir), r.liveName)) // monagg recover may have been quicker
	}
}

// withLastProfile decodes the counters for each use: all ranks may die at once, and wait in between.
func (k *keeper) withLastProfile(r *rank, died time.Time, use func(*prof.Profile) error) error {
	defer k.turns.take(r.live.size())()
	data, err := r.live.read()
	if err != nil {
		return err
	}
	p, err := counters.Decode(data)
	if err != nil {
		return err
	}
	p.LastedUntil(died.UTC().Truncate(time.Microsecond))
	if p.State != nil {
		p.State.Condition = prof.Dead
	}
	return use(p)
}
