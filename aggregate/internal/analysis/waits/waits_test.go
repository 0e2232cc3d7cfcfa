package waits

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"gomon/aggregate"
	"gomon/aggregate/internal/runtest"
	"gomon/monitor/prof"
)

const ms = time.Millisecond

// regroup is left out of the comparison: many reach it equally late.
const regroup = "MPI_Allgather"

// simulation is a job with a true clock, which writes its profiles as the shim would.
type simulation struct {
	*rand.Rand
	profiles []*prof.Profile
	now      []time.Duration
	truth    map[[2]int]time.Duration // by waiting and late rank
	numbers  map[prof.CommID]uint64
	next     map[prof.CommID]uint64 // to be sampled
	density  uint64                 // the longest gap is the number over this
	log      map[int][]loggedCall   // by rank
}

type loggedCall struct {
	prof.Wait
	begin, end time.Duration
}

// simulate puts two ranks on each of several hosts if their clocks are to differ.
func simulate(r *rand.Rand, size int, skewed bool) *simulation {
	s := &simulation{Rand: r, density: 8, log: map[int][]loggedCall{}, now: make([]time.Duration, size), truth: map[[2]int]time.Duration{},
		numbers: map[prof.CommID]uint64{}, next: map[prof.CommID]uint64{}}
	var skew time.Duration
	for rank := range size {
		p := runtest.Blank(rank, size)
		if skewed && rank%2 == 0 {
			skew = time.Duration(r.Int64N(int64(time.Second)))
		}
		if skewed {
			p.Run.Host = fmt.Sprint("node", rank/2)
		}
		s.now[rank] = time.Duration(r.Int64N(int64(ms)))
		p.Version, p.Run.Job, p.Run.Start, p.Timing = 1, "j", runtest.Epoch.Add(skew+s.now[rank]), &prof.Timing{Threads: 1, Wall: -s.now[rank]}
		s.profiles = append(s.profiles, p)
	}
	return s
}

func (s *simulation) jitter(most time.Duration) time.Duration {
	return time.Duration(s.Int64N(int64(most)))
}

func isLike(w prof.Wait) func(prof.Wait) bool {
	return func(old prof.Wait) bool {
		return old.Site == w.Site && old.Kind == w.Kind && old.Comm == w.Comm && old.Peer == w.Peer
	}
}

// spend keeps a rank in a function until a time, and returns the site.
func (s *simulation) spend(rank int, function string, w prof.Wait, until time.Duration) int {
	t, took := s.profiles[rank].Timing, until-s.now[rank]
	if w.Site = slices.IndexFunc(t.Sites, func(s prof.Site) bool { return s.Function == function }); w.Site < 0 {
		w.Site, t.Sites = len(t.Sites), append(t.Sites, prof.Site{Function: function, Address: prof.Address{Object: prof.NoObject}})
	}
	at := slices.IndexFunc(t.Waits, isLike(w))
	if at < 0 {
		at, t.Waits = len(t.Waits), append(t.Waits, w)
	}
	t.Sites[w.Site].Calls++
	s.log[rank] = append(s.log[rank], loggedCall{w, s.now[rank], until})
	t.Sites[w.Site].Time += took
	t.Waits[at].Time += took
	t.MPI, s.now[rank] = t.MPI+took, until
	return w.Site
}

// collective has the first member for its root. Those that need nothing from others leave at once.
func (s *simulation) collective(function string, comm prof.CommID, members []int) {
	s.numbers[comm]++
	number, arrivals := s.numbers[comm], slices.Clone(s.now)
	sampled := function != "MPI_Wait" && number >= s.next[comm]
	if sampled {
		if s.next[comm] = number + 1; number >= 16 {
			s.next[comm] += s.Uint64N(number / s.density)
		}
	}
	last := slices.MaxFunc(members, func(a, b int) int { return int(arrivals[a] - arrivals[b]) })
	for i, rank := range members {
		p, late := s.profiles[rank], last
		if p.Comm(comm) == nil {
			p.Comms = append(p.Comms, prof.Comm{ID: comm, Members: prof.GroupOf(members...)})
		}
		switch {
		case function == "MPI_Bcast" && i == 0:
			p.Comm(comm).Classes[prof.OneToAll].Msgs++
			late = rank
		case function == "MPI_Bcast":
			late = members[0]
		case function == "MPI_Reduce" && i > 0:
			late = rank
		case function == "MPI_Neighbor_alltoall":
			late = members[(i+1)%len(members)]
			s.profiles[late].Flows = append(s.profiles[late].Flows, prof.Flow{Kind: prof.Coll, Comm: comm, Peer: rank, Volume: prof.Volume{Msgs: 1}})
		}
		waited := max(0, arrivals[late]-arrivals[rank])
		if function != regroup {
			s.truth[[2]int{rank, late}] += waited
		}
		took := waited + 2*time.Microsecond + s.jitter(10*time.Microsecond)
		site := s.spend(rank, function, prof.Wait{Kind: prof.Coll, Comm: comm, Peer: prof.AllPeers}, arrivals[rank]+took)
		if t := p.Timing; sampled {
			at := slices.IndexFunc(t.Arrivals, func(a prof.Arrivals) bool { return a.Site == site && a.Comm == comm })
			if at < 0 {
				at, t.Arrivals = len(t.Arrivals), append(t.Arrivals, prof.Arrivals{Site: site, Comm: comm})
			}
			t.Arrivals[at].Instances = append(t.Arrivals[at].Instances, prof.Instance{Number: number, Begin: arrivals[rank] + t.Wall, Time: took})
		}
	}
}

// exchange has every rank send at once, and then receive from its sources in turn.
func (s *simulation) exchange(sources func(rank int) []int) {
	sent := slices.Clone(s.now)
	for rank := range s.now {
		for _, peer := range sources(rank) {
			s.receive(rank, peer, sent[peer])
		}
	}
}

func (s *simulation) receive(rank, peer int, sent time.Duration) {
	s.spend(rank, "MPI_Recv", prof.Wait{Peer: peer}, max(s.now[rank], sent)+5*time.Microsecond)
}

// work takes about a millisecond, and longer on the late ranks.
func (s *simulation) work(delay time.Duration, late ...int) {
	for rank := range s.now {
		if s.now[rank] += ms + s.jitter(ms/20); slices.Contains(late, rank) {
			s.now[rank] += delay
		}
	}
}

func (s *simulation) finish(t *testing.T, without ...int) *aggregate.Phase {
	t.Helper()
	for rank, p := range s.profiles {
		p.Timing.Wall += s.now[rank]
		p.Phase.Begin, p.Phase.End = p.Run.Start, p.Run.Start.Add(p.Timing.Wall)
	}
	return runtest.Load(t, slices.DeleteFunc(slices.Clone(s.profiles), func(p *prof.Profile) bool { return slices.Contains(without, p.Rank) })...)[0].Total()
}

func listOf(phase *aggregate.Phase) (list []Waiting) {
	for w := range Of(phase).All() {
		list = append(list, *w)
	}
	return list
}

func upTo(n int) []int { return slices.Collect(prof.Group{{Count: n, Step: 1}}.Ranks()) }

// attributed sums the waits by the rank waited for, and checks that no time is lost or made up.
func attributed(t *testing.T, phase *aggregate.Phase) map[int]float64 {
	t.Helper()
	sums, rest := map[int]float64{}, map[int]time.Duration{}
	for _, w := range listOf(phase) {
		if rest[w.Rank] -= w.Time; w.Function != regroup {
			sums[w.Peer] += w.Time.Seconds()
		}
	}
	for _, rank := range phase.RankTimes() {
		if rest[rank.Rank] != -rank.MPI {
			t.Errorf("rank %d spent %v in MPI, and its waits add up to %v", rank.Rank, rank.MPI, -rest[rank.Rank])
		}
	}
	return sums
}

func TestLateRankInCollectives(t *testing.T) {
	for _, function := range []string{"MPI_Barrier", "MPI_Allreduce", "MPI_Bcast", "MPI_Reduce", "MPI_Wait"} {
		for _, pattern := range []string{"constant", "rotating", "rare"} {
			if function == "MPI_Wait" && pattern == "rotating" {
				continue // see TestWhatIsUnknown
			}
			const seeds = 12
			// How ranks that take turns share the blame rests on a few dozen samples, and scatters.
			least, mean := map[bool]float64{false: 0.9, true: 0.6}[pattern == "rotating"], 0.0
			for seed := range uint64(seeds) {
				right, wrong := plantLateRank(t, function, pattern, seed)
				if mean += right / seeds; right < least || wrong > 1-least {
					t.Errorf("%s, %s, seed %d: %.2f is attributed to the right ranks and %.2f to wrong ones", function, pattern, seed, right, wrong)
				}
			}
			if mean < 0.8 {
				t.Errorf("%s, %s: on average %.2f is attributed to the right ranks", function, pattern, mean)
			}
		}
	}
}

// plantLateRank returns the parts of the true waiting that are attributed to the right ranks, and to others.
func plantLateRank(t *testing.T, function, pattern string, seed uint64) (right, wrong float64) {
	t.Helper()
	r := rand.New(rand.NewPCG(seed, 15))
	s := simulate(r, 6+r.IntN(5), seed%2 == 1)
	comm, members := prof.WorldComm, upTo(len(s.now))
	if seed%4 >= 2 {
		comm, members = 7, r.Perm(len(s.now))[:4]
	}
	for step := range 600 {
		late, delay, order := 1, 3*ms, members
		switch {
		case pattern == "rotating":
			late = 1 + step%3
		case pattern == "rare" && step%150 == 99:
			delay = time.Second
		case pattern == "rare":
			delay = 0
		}
		if function == "MPI_Bcast" { // only a late root holds it up
			order = slices.Concat(members[late:], members[:late])
		}
		s.work(delay, members[late])
		s.collective(function, comm, order)
		if function == "MPI_Bcast" || function == "MPI_Reduce" { // or the early ranks would run away
			s.collective(regroup, prof.WorldComm, upTo(len(s.now)))
		}
	}
	got, want := attributed(t, s.finish(t)), map[int]float64{}
	for pair, waited := range s.truth {
		want[pair[1]] += waited.Seconds()
	}
	var all float64
	for rank := range s.now {
		all, right, wrong = all+want[rank], right+min(got[rank], want[rank]), wrong+max(0, got[rank]-want[rank])
	}
	return right / all, wrong / all
}

// Large communicators keep few samples, and the last may lie far from the end.
func TestSparseSamplesStandForAllCalls(t *testing.T) {
	for seed := range uint64(20) {
		s := simulate(rand.New(rand.NewPCG(seed, 2)), 4, false)
		s.density = 1
		for range 2000 {
			s.work(3*ms, s.IntN(4))
			s.collective("MPI_Allreduce", prof.WorldComm, upTo(4))
		}
		if got := attributed(t, s.finish(t)); got[prof.UnknownPeer] > 18.0/4 {
			t.Errorf("seed %d: of 18 s, the waits are attributed to %.2v", seed, got)
		}
	}
}

// No collective synchronises here, so nothing relates the hosts' clocks.
func TestRootedCollectivesAlone(t *testing.T) {
	for function, late := range map[string]int{"MPI_Bcast": 0, "MPI_Reduce": 3} {
		for _, skewed := range []bool{false, true} {
			s := simulate(rand.New(rand.NewPCG(1, 2)), 6, skewed)
			for range 300 {
				s.work(3*ms, late)
				s.collective(function, prof.WorldComm, upTo(6))
			}
			var want float64
			for rank := range 6 {
				want += s.truth[[2]int{rank, late}].Seconds()
			}
			if got := attributed(t, s.finish(t))[late]; math.Abs(got-want) > want/10 {
				t.Errorf("%s, skewed %t: %.2f s are attributed to rank %d, want %.2f", function, skewed, got, late, want)
			}
		}
	}
}

func TestOnlyNeighboursAreWaitedFor(t *testing.T) {
	s := simulate(rand.New(rand.NewPCG(1, 2)), 8, false)
	for range 100 {
		s.work(3*ms, 2, 6)
		s.collective("MPI_Neighbor_alltoall", prof.WorldComm, upTo(8))
	}
	phase := s.finish(t)
	for _, w := range listOf(phase) {
		if w.Peer != prof.UnknownPeer && w.Peer != (w.Rank+1)%8 {
			t.Errorf("rank %d is said to wait for rank %d", w.Rank, w.Peer)
		}
	}
	if got, want := attributed(t, phase)[2], s.truth[[2]int{1, 2}].Seconds(); got < 0.75*want {
		t.Errorf("%.2f s are attributed to rank 2, want %.2f", got, want)
	}
}

func TestWhatIsUnknown(t *testing.T) {
	for name, c := range map[string]struct {
		function string
		turns    int
		without  []int
	}{
		"totals cannot show ranks that take turns": {"MPI_Wait", 4, nil},
		"the late rank has no profile":             {"MPI_Allreduce", 1, []int{0}},
		"neither profile nor samples":              {"MPI_Wait", 1, []int{0}},
	} {
		s := simulate(rand.New(rand.NewPCG(1, 2)), 4, false)
		for step := range 400 {
			s.work(3*ms, step%c.turns)
			s.collective(c.function, prof.WorldComm, upTo(4))
		}
		if got := attributed(t, s.finish(t, c.without...)); got[0]+got[1]+got[2]+got[3] > got[prof.UnknownPeer]/50 {
			t.Errorf("%s: the waits are attributed to %v", name, got)
		}
	}
}

func TestRoots(t *testing.T) {
	const size = 48
	ring := func(rank int) []int { return []int{(rank + 1) % size, (rank + size - 1) % size} }
	stencil := func(rank int) []int { return append(ring(rank), (rank+8)%size, (rank+size-8)%size) }
	steps := map[string]func(s *simulation, busy int){
		"ring":      func(s *simulation, _ int) { s.exchange(ring) },
		"stencil":   func(s *simulation, _ int) { s.exchange(stencil) },
		"allreduce": func(s *simulation, _ int) { s.collective("MPI_Allreduce", prof.WorldComm, upTo(size)) },
		"chain": func(s *simulation, busy int) {
			for i := 1; i < size; i++ {
				peer := (busy + i - 1) % size
				s.receive((busy+i)%size, peer, s.now[peer])
			}
		},
	}
	for name, step := range steps {
		for seed := range uint64(6) {
			r := rand.New(rand.NewPCG(seed, 3))
			s, busy := simulate(r, size, false), r.Perm(size)[:1]
			if seed == 0 && name == "allreduce" {
				busy = []int{5, 9, 30}
			}
			for range 300 {
				s.work(2*ms, busy...)
				step(s, busy[0])
			}
			roots, caused := Roots(s.finish(t)), 0.0
			for _, root := range roots[:len(busy)] {
				if slices.Contains(busy, root.Rank) {
					caused += root.Seconds
				}
			}
			if want := 0.6 * float64(size-len(busy)); caused < 0.75*want || caused > 1.05*want {
				t.Errorf("%s: ranks %v cause %.1f s, want %.1f; the roots are %v", name, busy, caused, want, roots[:min(4, len(roots))])
			}
		}
	}
}

func TestMutualWaitingHasNoRoot(t *testing.T) {
	s := simulate(rand.New(rand.NewPCG(1, 2)), 4, false)
	for step := range 400 {
		s.work(3*ms, step%4)
		s.exchange(func(rank int) []int { return []int{(rank + 1) % 4, (rank + 2) % 4, (rank + 3) % 4} })
	}
	if roots := Roots(s.finish(t)); len(roots) > 0 && roots[0].Seconds > 0.05 {
		t.Errorf("of 3.6 s of waiting in turns, the roots are %v", roots)
	}
}

func TestEfficiency(t *testing.T) {
	job := func() *simulation {
		s := simulate(rand.New(rand.NewPCG(1, 2)), 4, false)
		for rank, inMPI := range []int{2, 6, 6, 10} {
			s.now[rank], s.profiles[rank].Timing = 0, &prof.Timing{Wall: 10 * time.Second, MPI: time.Duration(inMPI) * time.Second}
		}
		return s
	}
	if got, err := job().finish(t).Efficiency(); err != nil || got != (aggregate.Efficiency{LoadBalance: aggregate.Ratio{Value: 0.5}, Communication: aggregate.Ratio{Value: 0.8}, Parallel: aggregate.Ratio{Value: 0.4}}) {
		t.Errorf("got %+v, %v", got, err)
	}
	paused, untimed := job(), job().finish(t)
	paused.profiles[1].Phase.Flags, untimed.Profiles[1].Timing = prof.Paused, nil
	for name, phase := range map[string]*aggregate.Phase{"paused": paused.finish(t), "incomplete": job().finish(t, 2), "untimed": untimed} {
		if got, err := phase.Efficiency(); err == nil {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

// The time for each rank should not grow with the ranks.
func BenchmarkRoots(b *testing.B) {
	for _, size := range []int{1 << 12, 1 << 18} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			s, phase := simulate(rand.New(rand.NewPCG(1, 2)), size, true), &aggregate.Phase{Size: size}
			for step := range 16 {
				s.work(ms, 7)
				s.exchange(func(rank int) []int { return []int{(rank + 1) % size} })
				s.collective([]string{"MPI_Allreduce", "MPI_Reduce"}[step%2], prof.WorldComm, upTo(size))
			}
			for _, p := range s.profiles {
				p.Timing.Wall += s.now[p.Rank]
				phase.Profiles = append(phase.Profiles, aggregate.Profile{Profile: p})
			}
			for b.Loop() {
				Roots(phase)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*size), "ns/rank")
		})
	}
}
