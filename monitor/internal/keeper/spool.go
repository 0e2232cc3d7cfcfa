package keeper

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"gomon/internal/leftover"
	"gomon/internal/packed"
	"gomon/monitor/counters"
	"gomon/monitor/jobfile"
	"gomon/monitor/prof"
)

const (
	// A whole machine's jobs share the spool, so a part is written again after a
	// share of the job's age, and not as often as a host file.
	spoolAgeShare    = 10
	minSpoolInterval = 10 * time.Second
	maxSpoolInterval = 10 * time.Minute
	// The last rank waits for the record until the spool has not answered for maxSpoolSilence, or for maxSpoolWait in all.
	maxSpoolSilence, maxSpoolWait = 3 * time.Second, 30 * time.Second
	// maxSweepWait is how long after the last rank's end the keeper still begins to deposit another job's leftovers.
	maxSweepWait = 5 * time.Second
	// spoolTimeout is how long a keeper stays for the spool after its last rank.
	spoolTimeout = time.Minute
	// maxPhaseText bounds the memory of a host's phases, measured as their text.
	maxPhaseText = 32 << 20
	// The limits on counter files that stay on a host because no spool has taken them.
	maxLeftoverAge, maxLeftoverBytes = 30 * 24 * time.Hour, 256 << 20
)

// depositor takes one deposit at a time. After a keeper's death a job's ranks can end as one host after
// another, and each must take over what the one before has written.
var depositor struct {
	sync.Mutex
	progress jobfile.Progress
}

// spool is a host's share of a job's record. It takes the place of the host file.
type spool struct {
	counters.Spool
	start   time.Time
	folders []string                  // in which jobs may have left counters
	ended   atomic.Pointer[time.Time] // when its last rank did

	// The publisher's own.
	deposit  *jobfile.Deposit
	hasSwept bool

	mu        sync.Mutex
	phases    map[phaseKey]*packed.Profile // nil once they are too many
	phaseText int
	backups   []backup
}

// backup is a file of counters that stays until the job's record is safe. Its lock keeps other keepers off.
type backup struct {
	locked, dir *os.File
	name        string
}

type phaseKey struct{ rank, index int }

func newSpool(r *rank) *spool {
	folders := counters.Folders(r.liveDirPath)
	if r.liveDir != nil && !slices.ContainsFunc(folders, func(path string) bool { return isAt(r.liveDir, path) }) {
		folders = append(folders, pathOf(r.liveDir))
	}
	return &spool{Spool: r.spool, start: time.Now(), folders: folders, phases: map[phaseKey]*packed.Profile{}}
}

// holdBackup takes over the file, and reports whether the rank has a spool to hold it for.
func (r *rank) holdBackup(b backup) bool {
	for _, m := range r.members {
		if s := m.host.spool; s != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.backups = append(s.backups, b)
			return true
		}
	}
	closeAll(b.locked)
	return false
}

// holdCounterFile needs a descriptor of its own, since the rank's is closed when it is dropped.
func (r *rank) holdCounterFile() bool {
	b := backup{dir: r.liveDir, name: r.liveName}
	if fd, err := syscall.Dup(int(r.live.File.Fd())); err == nil {
		_ = syscall.Flock(fd, syscall.LOCK_SH|syscall.LOCK_NB) // a rank that has finished may still hold its own
		b.locked = os.NewFile(uintptr(fd), r.liveName)
	}
	return r.holdBackup(b)
}

// spoolPhase keeps a phase for the job's record, if the rank has one.
func (r *rank) spoolPhase(p *prof.Profile) {
	for _, m := range r.members {
		if s := m.host.spool; s != nil {
			s.keep(m.pack(p))
		}
	}
}

func (s *spool) keep(phase *packed.Profile) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.phaseText += phase.Size; s.phaseText > maxPhaseText {
		s.phases = nil
	} else {
		s.phases[phaseKey{phase.Head.Rank, phase.Head.Phase.Index}] = phase
	}
}

func (s *spool) interval() time.Duration {
	return min(max(time.Since(s.start)/spoolAgeShare, minSpoolInterval), maxSpoolInterval)
}

// write deposits what is known of the members. Nobody is told of a failure: the user has not asked for this.
func (s *spool) write(members []*member, last bool) {
	share := jobfile.Share{Limit: s.Limit}
	for _, m := range members {
		if m.latest != nil {
			share.Runs = append(share.Runs, m.latest)
		}
	}
	depositor.Lock()
	defer depositor.Unlock()
	err := os.ErrNotExist
	if share.Runs != nil {
		isFirst := s.deposit == nil
		if isFirst {
			s.deposit = jobfile.NewDeposit(s.Folder, share.Runs[0].Head, &depositor.progress)
		}
		share.Phases, share.Omitted = s.keptPhases()
		// A rank that comes without its counter file may have asked a keeper before, which died as it answered.
		if isFirst && last && slices.ContainsFunc(members, func(m *member) bool { return m.path == "" }) {
			err = s.deposit.PutLeftover(share)
		} else {
			err = s.deposit.Put(share, last)
		}
	}
	if last {
		s.releaseBackups(err == nil)
	}
	switch {
	case s.hasSwept:
	case last:
		s.sweep(nil, err == nil, maxSweepWait)
	case share.Runs != nil:
		s.sweep(share.Runs[0].Head, err == nil, 0)
	}
}

// releaseBackups unlocks them, and removes them if the job's record is safe.
func (s *spool) releaseBackups(isSafe bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, b := range s.backups {
		if isSafe {
			_ = os.Remove(filepath.Join(pathOf(b.dir), b.name)) // if it stays, the next keeper finds its record
		}
		closeAll(b.locked)
	}
	s.backups = nil
}

// sweep deposits what earlier jobs on this host have left for the same spool. It skips the
// running job, and gives up once the keeper's own job has been over for longer than overtime.
func (s *spool) sweep(running *prof.Profile, spoolWorks bool, overtime time.Duration) {
	s.hasSwept = true
	var left []*leftover.Job
	for _, job := range leftover.Find(s.folders) {
		if running != nil && job.MayBeOf(running) {
			continue
		}
		if ended := s.ended.Load(); ended != nil && time.Since(*ended) > overtime {
			s.hasSwept = false
			return
		}
		if !spoolWorks || job.Spool.Folder != s.Folder {
			left = append(left, job)
		} else if err := job.Deposit(&depositor.progress, false); err != nil && !errors.Is(err, leftover.ErrInUse) {
			left = append(left, job)
		}
	}
	leftover.Prune(left, maxLeftoverAge, maxLeftoverBytes)
}

func (s *spool) keptPhases() (phases []*packed.Profile, omitted []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.phases == nil {
		return nil, []string{jobfile.Phases}
	}
	return slices.Collect(maps.Values(s.phases)), nil
}

// await returns when the host has left, or when its last rank has waited long enough.
func (s *spool) await(left <-chan struct{}) {
	began := time.Now()
	for s.ended.Store(&began); depositor.progress.Silence() < maxSpoolSilence && time.Since(began) < maxSpoolWait; {
		select {
		case <-left:
			return
		case <-time.After(watchInterval):
		}
	}
}
