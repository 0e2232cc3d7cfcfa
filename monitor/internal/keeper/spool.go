package keeper

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"gomon/internal/jobfile"
	"gomon/internal/leftover"
	"gomon/internal/packed"
	"gomon/monitor/counters"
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

// spool is a host's share of a job's record. It takes the place of the host file.
type spool struct {
	spooling
	start    time.Time
	progress jobfile.Progress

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

func newSpool(s spooling) *spool {
	return &spool{spooling: s, start: time.Now(), phases: map[phaseKey]*packed.Profile{}}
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
	err := os.ErrNotExist
	if share.Runs != nil {
		if s.deposit == nil {
			s.deposit = jobfile.NewDeposit(s.folder, share.Runs[0].Head, &s.progress)
		}
		share.Phases, share.Omitted = s.keptPhases()
		err = s.deposit.Put(share, last)
	}
	if last {
		s.release(err == nil)
		s.sweep(nil, err == nil)
	} else if !s.hasSwept && share.Runs != nil {
		s.sweep(share.Runs[0].Head, err == nil)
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

// sweep deposits what earlier jobs on this host have left for the same spool. While the keeper's own job runs, it leaves that out.
func (s *spool) sweep(running *prof.Profile, spoolWorks bool) {
	s.hasSwept = true
	var left []*leftover.Job
	for _, job := range leftover.Find(counters.Folders(s.liveDir)) {
		if running != nil && job.MayBeOf(running) {
			continue
		}
		if !spoolWorks || job.Spool.Folder != s.folder {
			left = append(left, job)
		} else if err := job.Deposit(&s.progress, false); err != nil && !errors.Is(err, leftover.ErrInUse) {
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
	for began := time.Now(); s.progress.Silence() < maxSpoolSilence && time.Since(began) < maxSpoolWait; {
		select {
		case <-left:
			return
		case <-time.After(watchInterval):
		}
	}
}
