package keeper

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"gomon/internal/leftover"
	"gomon/monitor/counters"
	"gomon/monitor/jobfile"
	"gomon/monitor/packed"
	"gomon/monitor/prof"
)

const (
	// A whole machine's jobs share the spool, so a part is written again after a
	// share of the job's age, and not as often as a host file.
	spoolAgeShare    = 10
	minSpoolInterval = 10 * time.Second
	maxSpoolInterval = 10 * time.Minute
	// The last rank waits for the record until the spool has been silent for the first, or for the second in all.
	maxSpoolSilence, maxSpoolWait = 3 * time.Second, 30 * time.Second
	// maxSweepWait is how long after the last rank's end the keeper still turns to another job's leftovers.
	maxSweepWait = 5 * time.Second
	// spoolPatience is how long a keeper stays for the spool after its last rank.
	spoolPatience = time.Minute
	// maxPhaseText bounds the memory of a host's phases, measured as their text.
	maxPhaseText = 32 << 20
	// Counters that no spool has taken are kept within these.
	maxLeftoverAge, maxLeftoverBytes = 30 * 24 * time.Hour, 256 << 20
)

// spooling is what a rank asks of site mode. Without a folder it asks nothing.
type spooling struct {
	folder, executable string
	limit              int64 // in bytes, for the whole job
	liveDir            string
}

func spoolingOf(r *request) spooling {
	bytes, _ := strconv.ParseInt(r.text(5), 10, 64) // the rank has checked it
	return spooling{r.text(3), r.text(4), bytes, r.text(6)}
}

// depositor takes one deposit at a time. After a keeper's death a job's ranks can end as one host after
// another, and each must take over what the one before has written.
var depositor struct {
	sync.Mutex
	progress jobfile.Progress
}

// spool is a host's share of a job's record. It takes the place of the host file.
type spool struct {
	spooling
	start   time.Time
	folders []string                  // in which jobs may have left counters
	ended   atomic.Pointer[time.Time] // when its last rank did

	// The publisher's own.
	deposit  *jobfile.Deposit
	hasSwept bool

	mu        sync.Mutex
	phases    map[phaseKey]*packed.Profile // nil once they are too many
	phaseText int
	pledges   []pledge
}

// pledge is a file of counters that stays until the job's record is safe. Its lock keeps other keepers off.
type pledge struct {
	locked, dir *os.File
	name        string
}

type phaseKey struct{ rank, index int }

func newSpool(r *rank) *spool {
	folders := counters.Folders(r.spooling.liveDir)
	if r.liveDir != nil && !slices.ContainsFunc(folders, func(path string) bool { return isFolder(r.liveDir, path) }) {
		folders = append(folders, pathOf(r.liveDir))
	}
	return &spool{spooling: r.spooling, start: time.Now(), folders: folders, phases: map[phaseKey]*packed.Profile{}}
}

func isFolder(dir *os.File, path string) bool {
	info, _ := dir.Stat() // on an error it is the same as no other
	other, _ := os.Stat(path)
	return os.SameFile(info, other)
}

// pledge takes over the file, and reports whether the rank has a spool to hold it for.
func (r *rank) pledge(p pledge) bool {
	for _, post := range r.posts {
		if s := post.host.spool; s != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.pledges = append(s.pledges, p)
			return true
		}
	}
	closeAll([]*os.File{p.locked})
	return false
}

// pledgeCounterFile needs a descriptor of its own, since the rank's is closed when it is dropped.
func (r *rank) pledgeCounterFile() bool {
	return r.pledge(pledge{r.live.duplicate(), r.liveDir, r.liveName})
}

// spoolPhase keeps a phase for the job's record, if the rank has one.
func (r *rank) spoolPhase(p *prof.Profile) {
	for _, post := range r.posts {
		if s := post.host.spool; s != nil {
			s.keep(post.host.pack(post.member, p))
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

// write leaves what is known of the members. Nobody is told of a failure: the user has not asked for this.
func (s *spool) write(members []*member, last bool) {
	share := jobfile.Share{Limit: s.limit}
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
			s.deposit = jobfile.NewDeposit(s.folder, share.Runs[0].Head, &depositor.progress)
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
		s.release(err == nil)
	}
	switch {
	case s.hasSwept:
	case last:
		s.sweep(nil, err == nil, maxSweepWait)
	case share.Runs != nil:
		s.sweep(share.Runs[0].Head, err == nil, 0)
	}
}

func (s *spool) release(isSafe bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.pledges {
		if isSafe {
			_ = os.Remove(filepath.Join(pathOf(p.dir), p.name)) // if it stays, the next keeper finds its record
		}
		closeAll([]*os.File{p.locked})
	}
	s.pledges = nil
}

// sweep deposits what earlier jobs on this host have left for the same spool, until so long after
// the end of the keeper's own job. While that runs, it leaves it out.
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
		if !spoolWorks || job.Spool.Folder != s.folder {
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
