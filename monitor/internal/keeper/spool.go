package keeper

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"gomon/internal/jobfile"
	"gomon/internal/packed"
	"gomon/monitor/prof"
)

const (
	// A whole machine's jobs share the spool, so a part is written again after a
	// share of the job's age, and not as often as a host file.
	spoolAgeShare    = 10
	minSpoolInterval = 10 * time.Second
	maxSpoolInterval = 10 * time.Minute
	// spoolPatience is how long a keeper stays for the spool after its last rank.
	spoolPatience = time.Minute
	// maxPhaseText bounds the memory of a host's phases, measured as their text.
	maxPhaseText = 32 << 20
)

// spooling is what a rank asks of site mode. Without a folder it asks nothing.
type spooling struct {
	folder, executable string
	limit              int64 // in bytes, for the whole job
}

func spoolingOf(folder, executable, limit string) spooling {
	bytes, _ := strconv.ParseInt(limit, 10, 64) // the rank has checked it
	return spooling{folder, executable, bytes}
}

// spool is a host's share of a job's record. It takes the place of the host file.
type spool struct {
	spooling
	start time.Time

	// The publisher's own.
	deposit   *jobfile.Deposit
	inherited []*packed.Profile // whole runs, from a keeper before this one

	mu        sync.Mutex
	phases    map[phaseKey]*packed.Profile // nil once they are too many
	phaseText int
}

type phaseKey struct{ rank, index int }

func newSpool(s spooling) *spool {
	return &spool{spooling: s, start: time.Now(), phases: map[phaseKey]*packed.Profile{}}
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

// dropUmask lets the calling goroutine give files the spool's modes, whatever the user's mask.
// A chmod would cost a folder the bit that hands down the spool's group.
func dropUmask() {
	runtime.LockOSThread() // the thread ends with the goroutine
	if unix.Unshare(unix.CLONE_FS) == nil {
		unix.Umask(0)
	}
}

// write leaves what is known of the members. Nobody is told of a failure: the user has not asked for this.
func (s *spool) write(members []*member, last bool) {
	var runs []*packed.Profile
	own := map[prof.Process]bool{}
	for _, m := range members {
		if m.latest != nil {
			runs, own[m.latest.Head.Process()] = append(runs, m.latest), true
		}
	}
	if runs == nil {
		return
	}
	if s.deposit == nil {
		s.deposit = jobfile.NewDeposit(s.folder, keeperName(), runs[0].Head)
		s.inherit(own)
	}
	for _, p := range s.inherited {
		if !own[p.Head.Process()] {
			runs = append(runs, p)
		}
	}
	phases, omitted := s.keptPhases()
	file := jobfile.Pack(runs, phases, int(s.limit*int64(len(runs))/int64(runs[0].Head.Run.Size)), omitted...)
	if last {
		_ = s.deposit.Finish(file, len(runs))
	} else {
		_ = s.deposit.Update(file)
	}
}

func (s *spool) inherit(own map[prof.Process]bool) {
	for _, p := range s.deposit.Inherit(func(p prof.Process) bool { return own[p] }) {
		if p.Head.Phase.Index == 0 {
			s.inherited = append(s.inherited, p)
		} else {
			s.keep(p)
		}
	}
}

func (s *spool) keptPhases() (phases []*packed.Profile, omitted []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.phases == nil {
		return nil, []string{jobfile.Phases}
	}
	return slices.SortedFunc(maps.Values(s.phases), func(a, b *packed.Profile) int {
		return cmp.Or(cmp.Compare(a.Head.Phase.Index, b.Head.Phase.Index), cmp.Compare(a.Head.Rank, b.Head.Rank))
	}), nil
}
