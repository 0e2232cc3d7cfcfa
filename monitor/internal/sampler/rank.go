package sampler

import (
	"maps"
	"slices"
	"time"

	"gomon/monitor/internal/unwind"
	"gomon/monitor/prof"
)

const (
	// keptStretches allows for phases that a rank's threads and the keeper end at once.
	keptStretches = 4

	// A profile has about so many frames, or in a large world fewer.
	maxFrames, largeWorld, maxFramesInLargeWorld = 512, 1024, 48

	// remapInterval is the least time between two readings of a rank's mappings, for code that is in none of them.
	remapInterval = 10 * time.Second
)

// Rank has the samples of one process.
type Rank struct {
	host *Host
	pid  int

	// The host's mu guards these.
	wanted  []int
	hasLeft bool

	process   *unwind.Process
	mappedAt  time.Time // zero if the mappings must be read again
	rings     map[int]*ring
	samples   prof.Samples // without frames, and with the period of a young phase
	whole     stretch
	stretches []stretch // the latest; the last is open
}

// stretch is the samples of the whole run, or from one mark to the next.
type stretch struct {
	from int64 // in µs since 1970, as profiles have it
	times
	period time.Duration // the longest of its samples'
}

func (s *stretch) add(stack int32, period time.Duration) {
	s.times[stack] += period
	s.period = max(s.period, period)
}

// Add starts to sample a rank's main thread.
func (h *Host) Add(pid int) *Rank {
	r := &Rank{host: h, pid: pid, wanted: []int{pid}, rings: map[int]*ring{}, whole: stretch{times: times{}}}
	h.mu.Lock()
	h.ranks = append(h.ranks, r)
	h.mu.Unlock()
	h.changed()
	return r
}

// Follow says which threads to sample, the most important first.
func (r *Rank) Follow(threads []int) {
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	if !r.hasLeft && !slices.Equal(r.wanted, threads) {
		r.wanted = threads
		r.host.changed()
	}
}

// Leave ends the sampling.
func (r *Rank) Leave() {
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	r.wanted, r.hasLeft = nil, true
}

// follow returns how long its rings may be left alone. A ring is opened without the lock:
// the first takes the kernel some 30 ms, and a rank that joins must not wait for that.
func (r *Rank) follow(threads []int, young plan) (due time.Duration) {
	p := young
	r.host.do(func() {
		if r.drain(); r.stretches != nil {
			p = young.after(time.Since(time.UnixMicro(r.stretches[len(r.stretches)-1].from)))
		}
		maps.DeleteFunc(r.rings, func(thread int, ring *ring) bool {
			isStale := !slices.Contains(threads, thread) || ring.period != p.period || ring.stack != p.stack || ring.ring > p.ring
			if isStale {
				ring.close()
			}
			return isStale
		})
	})
	due = time.Hour
	for _, thread := range threads {
		if r.rings[thread] == nil && r.samples.Obstacle == "" { // only this goroutine changes these
			ring, obstacle := openRing(thread, p)
			r.host.do(func() {
				if ring != nil {
					r.rings[thread], r.samples.Period = ring, max(r.samples.Period, young.period)
				} else if r.samples.Period == 0 {
					r.samples.Obstacle = obstacle
				}
			})
		}
		if ring := r.rings[thread]; ring != nil {
			due = min(due, ring.fillTime())
		}
	}
	return due
}

func (r *Rank) drain() {
	mayRemap := true // once is enough, as the mappings are read after all these samples were taken
	for _, ring := range r.rings {
		ring.drain(&r.host.scratch, func(registers unwind.Registers, stack []byte) {
			if r.process == nil {
				r.process = r.host.cache.Process(r.pid)
			}
			if mayRemap && (r.mappedAt.IsZero() || r.process.Locate(registers[unwind.PC]).Object == nil && time.Since(r.mappedAt) > remapInterval) {
				r.process.Refresh()
				r.mappedAt, mayRemap = time.Now(), false
			}
			r.add(registers, stack, ring.period)
		}, func() { r.mappedAt = time.Time{} })
	}
}

func (r *Rank) add(registers unwind.Registers, stack []byte, period time.Duration) {
	h := r.host
	frames, isWhole := r.process.Walk(h.frames[:0], registers, stack)
	if h.frames = frames; h.isInMPI(frames, isWhole) {
		return
	}
	number := h.tree.stackFor(unwind.InFiles(frames), r.whole.times)
	if r.whole.add(number, period); r.stretches != nil {
		r.stretches[len(r.stretches)-1].add(number, period)
	}
}

// Mark is for the start of the run and the end of each phase.
func (r *Rank) Mark(at time.Time) {
	r.host.attempt(func() {
		r.drain()
		r.stretches = append(r.stretches[max(0, len(r.stretches)-keptStretches):], stretch{from: at.UnixMicro(), times: times{}})
		if main := r.rings[r.pid]; main != nil && main.period > r.samples.Period {
			r.host.changed() // the next phase may be short
		}
	})
}

// between has nil times unless both marks are known.
func (r *Rank) between(begin, end time.Time) stretch {
	find := func(at time.Time) int {
		return slices.IndexFunc(r.stretches, func(s stretch) bool { return s.from == at.UnixMicro() })
	}
	from, to := find(begin), find(end)
	if from < 0 || to < from {
		return stretch{}
	}
	sum := stretch{times: times{}}
	for _, s := range r.stretches[from:to] {
		sum.period = max(sum.period, s.period)
		for number, spent := range s.times {
			sum.times[number] += spent
		}
	}
	return sum
}

// Describe gives a timed profile its samples: of a phase between its marks, and of the whole run until now.
func (r *Rank) Describe(p *prof.Profile) {
	if p.Timing == nil {
		return
	}
	phase, timing, room := p.Phase, &prof.Timing{Objects: p.Timing.Objects}, maxFrames
	if p.Run.Size > largeWorld {
		room = maxFramesInLargeWorld
	}
	isDone := r.host.attempt(func() {
		r.drain()
		stacks := r.whole
		if phase.Index > 0 {
			stacks = r.between(phase.Begin, phase.End)
		}
		if stacks.times != nil {
			timing.Samples = r.samples
			timing.Samples.Period = max(r.samples.Period, stacks.period)
			(&pruner{tree: &r.host.tree, timing: timing, function: r.host.cache.Function, room: room}).add(stacks.times)
		}
	})
	if isDone {
		p.Timing.Objects, p.Timing.Samples = timing.Objects, timing.Samples
	}
}
