package keeper

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"gomon/monitor/counters"
	"gomon/monitor/hostfile"
	"gomon/monitor/jobfile"
	"gomon/monitor/outdir"
	"gomon/monitor/packed"
	"gomon/monitor/prof"
)

const (
	quietStart   = 5 * time.Second // a shorter job writes no host file
	lookInterval = time.Second
	lookBudget   = time.Millisecond // of each look; the other ranks wait their turn
	lookFactor   = 200              // one large rank can exceed the budget; the pause is this many times the look

	minInterval     = 3 * time.Second
	maxInterval     = 55 * time.Second
	intervalPerHost = 250 * time.Millisecond
	costFactor      = 1000 // an interval is this many times as long as it takes to make the file

	minStall   = 2 * time.Second
	endingTime = time.Minute // how long after SIGTERM a job is expected to end
	limitLead  = 3 * time.Second
)

// publisher decides when a host's file is written, and writes it.
type publisher struct {
	*host
	hostKey // its folder may be made anew
	folders *folders
	size    int // of the world

	written  bool
	due      time.Time
	nextLook time.Time
	// stall is how long a rank must stand still to be news. It grows when ranks then go
	// on, or a job with long steps would publish at each, and shrinks again with time.
	stall time.Duration
	turns []*member // those that are yet to be looked at, in this round
}

// glimpse is what is kept of the latest look at a rank that has not ended. Its profile would take too much room.
type glimpse struct {
	isValid, hasState bool
	condition         prof.Condition
	activity          uint64
}

// sighting is what makes news if it changes.
type sighting struct {
	progress time.Time
	idle     time.Duration
	halted   prof.Condition
}

// timeLimit is a moment before Slurm's, or long past.
func timeLimit() time.Time {
	seconds, _ := strconv.ParseInt(os.Getenv("SLURM_JOB_END_TIME"), 10, 64)
	return time.Unix(seconds, 0).Add(-limitLead)
}

// jitter shortens d a little, so that the hosts of a job do not all write at once.
func jitter(d time.Duration) time.Duration { return d - rand.N(d/5) }

func (p *publisher) run() {
	if p.spool != nil {
		jobfile.DropUmask()
	}
	p.stall, p.due = minStall, time.Now().Add(quietStart+rand.N(lookInterval))
	for limit := timeLimit(); ; {
		select {
		case <-p.wake:
		case <-time.After(min(jitter(lookInterval), time.Until(p.due))):
		}
		p.mu.Lock()
		urgent, present, unsaved := p.urgent, p.present, p.unsaved
		p.urgent = nil
		members := slices.Collect(maps.Values(p.members))
		p.mu.Unlock()

		now := time.Now()
		slices.SortFunc(members, func(a, b *member) int { return cmp.Compare(a.rank, b.rank) })
		switch {
		case p.spool != nil:
			if urgent != nil || present == 0 || !now.Before(p.due) {
				p.deposit(members, present == 0)
			}
			if present == 0 {
				return
			}
		case present == 0:
			p.leave(unsaved)
			return
		case !now.Before(p.due):
			p.stall = max(p.stall*3/4, minStall)
			p.publish(members)
		case urgent != nil, p.written && p.hasNews(members):
			p.publish(members)
		}
		if urgent != nil {
			close(urgent)
		}
		if limit.After(now) && limit.Before(p.due) {
			p.due = limit
		}
	}
}

// deposit writes the host's part of the job's record.
func (p *publisher) deposit(members []*member, last bool) {
	start := time.Now()
	for _, m := range members {
		p.update(m)
	}
	p.spool.write(members, last)
	if !start.Before(p.due) {
		p.due = start.Add(jitter(max(p.spool.interval(), min(costFactor*time.Since(start), maxSpoolInterval))))
	}
}

func (p *publisher) leave(unsaved bool) {
	switch {
	case unsaved:
	case p.written:
		_ = os.Remove(filepath.Join(pathOf(p.dir), p.name.String())) // if it stays, readers pass over it
	default: // a keeper before this one may have written it
		outdir.Retire(pathOf(p.dir), p.name)
	}
}

// look reads a rank as it is now. If that fails, the reading before stands. It returns only a new profile.
func (p *publisher) look(m *member) *prof.Profile {
	if final := p.finalOf(m); final != nil {
		m.latest, m.seen, m.dead = final, glimpse{}, final.Head.CutShort()
		return nil
	}
	f, err := counters.ReadFile(m.path)
	if err != nil || int64(f.Rank) != m.rank || int64(f.Run.PID) != m.pid { // it has just left, and its descriptor is another's
		return nil
	}
	now, seen := time.Now(), glimpse{isValid: true, activity: f.Activity()}
	switch {
	case f.State != nil:
		f.LastedUntil(now.UTC().Truncate(time.Microsecond))
		m.progress, f.State.Condition = now.Add(-f.State.Idle), prof.Dead
		if f.Live {
			f.State.Condition = hostfile.ConditionOf(m.hostPID)
		}
		seen.hasState, seen.condition = true, f.State.Condition
	case !m.seen.isValid || seen.activity > m.seen.activity:
		m.progress = now
	}
	if m.seen, m.dead = seen, !f.Live; f.Live {
		m.meter.Measure(f.Profile, m.meter.Read())
	}
	return f.Profile
}

// update is a look for a publication.
func (p *publisher) update(m *member) {
	if profile := p.look(m); profile != nil {
		m.latest = p.pack(m, profile)
	}
}

func (p *publisher) sight(m *member) sighting {
	if !m.seen.isValid || m.dead {
		return sighting{}
	}
	s := sighting{progress: m.progress, idle: time.Since(m.progress)}
	// A healthy rank is in disk sleep now and then.
	if condition := m.seen.condition; condition == prof.Stopped || condition == prof.DiskSleep && s.idle >= p.stall {
		s.halted = condition
	}
	return s
}

func cpuTime() time.Duration {
	var used unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &used) // every process has this clock
	return time.Duration(used.Nano())
}

// hasNews looks at as many ranks as it can afford, in random order: where many hang, it soon meets one.
func (p *publisher) hasNews(members []*member) bool {
	if time.Now().Before(p.nextLook) {
		return false
	}
	defer func(before time.Duration) { p.nextLook = time.Now().Add(lookFactor * (cpuTime() - before)) }(cpuTime())
	for start, n := time.Now(), 0; n < len(members) && time.Since(start) < lookBudget; n++ {
		if len(p.turns) == 0 {
			p.turns = slices.Clone(members)
			rand.Shuffle(len(p.turns), func(i, j int) { p.turns[i], p.turns[j] = p.turns[j], p.turns[i] })
		}
		m := p.turns[0]
		if p.turns = p.turns[1:]; p.getsOnAsBefore(m) {
			continue
		}
		p.look(m)
		if p.isNews(m.published, p.sight(m)) {
			return true
		}
	}
	return false
}

// getsOnAsBefore is a quick proof that a rank has no news.
func (p *publisher) getsOnAsBefore(m *member) bool {
	wasWell := m.seen.hasState && m.published.idle < p.stall && m.published.halted == prof.Unobserved
	return wasWell && m.glance.seesProgress(m.path, minStall/8)
}

// isNews is true when a stall begins and ends, and once more when it has lasted,
// so that the files of all hosts come to show the same stretch of it.
func (p *publisher) isNews(before, now sighting) bool {
	if now.progress.Sub(before.progress) > minStall/2 { // it has moved
		if before.idle >= p.stall {
			p.stall = min(2*p.stall, maxInterval)
			return true
		}
		before.idle = 0
	}
	crossed := func(d time.Duration) bool { return before.idle < d && now.idle >= d }
	return now.halted != before.halted || crossed(p.stall) || crossed(4*p.stall)
}

// publish leaves a failure to the next time. The ranks report a folder that cannot be written.
func (p *publisher) publish(members []*member) {
	start := time.Now()
	var header hostfile.Header
	var profiles []*packed.Profile
	for _, m := range members {
		p.update(m)
		if m.published = p.sight(m); m.latest != nil {
			profiles = append(profiles, m.latest)
		}
		if m.dead {
			header.Dead = append(header.Dead, int(m.rank))
		}
	}
	body, err := hostfile.Pack(profiles)
	hosts := p.size / max(len(members), 1)
	header.Next = min(max(minInterval, time.Duration(hosts)*intervalPerHost, costFactor*time.Since(start)), maxInterval)
	p.mu.Lock()
	if header.Ending = time.Since(p.terminated) < endingTime; header.Ending {
		header.Next = minInterval
	}
	p.mu.Unlock()
	p.due = start.Add(jitter(header.Next))
	if err != nil || profiles == nil {
		return
	}
	dir, err := p.folders.beside(p.outputPath, p.dir)
	if err != nil {
		return
	}
	if p.dir = dir; !p.written {
		outdir.Vacate(pathOf(dir), p.name, packed.Heads(profiles))
	}
	p.written = outdir.Publish(pathOf(dir), p.name, header, body) == nil || p.written
}
