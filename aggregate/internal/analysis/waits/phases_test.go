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

// finishInPhases cuts the job at an interval, as the keeper does: a call's time is divided,
// while its count, its wait and its sample go to the phase in which it ends.
func (s *simulation) finishInPhases(t *testing.T, interval time.Duration) *aggregate.Run {
	t.Helper()
	s.finish(t)
	profiles := slices.Clone(s.profiles)
	count := int(slices.Max(s.now)/interval) + 1
	for rank, whole := range s.profiles {
		start := whole.Run.Start.Sub(runtest.Epoch)
		for i := range count {
			from, to := time.Duration(i)*interval, time.Duration(i+1)*interval
			p, timing := *whole, &prof.Timing{Wall: interval, Threads: 1}
			p.Timing, p.Phase = timing, prof.Phase{Index: i + 1, Prefix: fmt.Sprint("phase_", i+1), Begin: runtest.Epoch.Add(from), End: runtest.Epoch.Add(to)}
			for _, site := range whole.Timing.Sites {
				timing.Sites = append(timing.Sites, prof.Site{Function: site.Function, Address: site.Address})
			}
			for _, c := range s.log[rank] {
				inside := max(0, min(c.end, to)-max(c.begin, from))
				timing.Sites[c.Site].Time += inside
				if timing.MPI += inside; c.end > from && c.end <= to {
					timing.Sites[c.Site].Calls++
					at := slices.IndexFunc(timing.Waits, isLike(c.Wait))
					if at < 0 {
						at, timing.Waits = len(timing.Waits), append(timing.Waits, c.Wait)
					}
					timing.Waits[at].Time += c.end - c.begin
				}
			}
			for _, a := range whole.Timing.Arrivals {
				a.Instances = slices.DeleteFunc(slices.Clone(a.Instances), func(in prof.Instance) bool {
					end := start + in.Begin + in.Time
					return end <= from || end > to
				})
				if len(a.Instances) > 0 {
					timing.Arrivals = append(timing.Arrivals, a)
				}
			}
			profiles = append(profiles, &p)
		}
	}
	return runtest.Load(t, profiles...)[0]
}

func TestWaitsByPhaseAddUp(t *testing.T) {
	const size, steps = 4, 3000
	for name, c := range map[string]struct {
		function string
		late     func(s *simulation, step int) (rank int, delay time.Duration)
	}{
		"turns within a phase": {"MPI_Allreduce", func(s *simulation, _ int) (int, time.Duration) { return s.IntN(size), 3 * ms }},
		"turns by phase":       {"MPI_Allreduce", func(_ *simulation, step int) (int, time.Duration) { return step / 100 % size, 3 * ms }},
		"calls across cuts":    {"MPI_Barrier", func(_ *simulation, step int) (int, time.Duration) { return 2, rarely(step) }},
		"requests across cuts": {"MPI_Wait", func(_ *simulation, step int) (int, time.Duration) { return 2, rarely(step) }},
		"receives across cuts": {"MPI_Recv", func(_ *simulation, step int) (int, time.Duration) { return 2, rarely(step) }},
	} {
		s := simulate(rand.New(rand.NewPCG(1, 4)), size, false)
		for step := range steps {
			rank, delay := c.late(s, step)
			if s.work(delay, rank); c.function == "MPI_Recv" {
				s.exchange(func(int) []int { return []int{1, 2} })
			} else {
				s.collective(c.function, prof.WorldComm, upTo(size))
			}
		}
		run := s.finishInPhases(t, 50*ms)
		rest := map[[2]int]time.Duration{}
		for _, w := range listOf(run.Whole) {
			rest[[2]int{w.Rank, w.Peer}] += w.Time
		}
		for _, phase := range run.Phases {
			attributed(t, phase) // each rank's waits are its time in MPI, so none outlasts its phase
			for _, w := range listOf(phase) {
				rest[[2]int{w.Rank, w.Peer}] -= w.Time
			}
		}
		for pair, waited := range rest {
			if waited != 0 {
				t.Errorf("%s: rank %d waits %v longer for %d in the whole run than in its phases", name, pair[0], waited, pair[1])
			}
		}
		got, want := attributed(t, run.Whole), map[int]float64{}
		var all, off float64
		for pair, waited := range s.truth {
			want[pair[1]] += waited.Seconds()
		}
		for rank, seconds := range want {
			all, off = all+seconds, off+math.Abs(got[rank]-seconds)
		}
		if off > all/4 {
			t.Errorf("%s: the waits are attributed to %.3v, want %.3v", name, got, want)
		}
	}
}

func rarely(step int) time.Duration {
	if step%1000 == 700 {
		return time.Second
	}
	return 0
}

func TestWaitBeforeTheLoadedPhasesIsLeftOut(t *testing.T) {
	s := simulate(rand.New(rand.NewPCG(1, 4)), 2, false)
	s.work(time.Second, 1)
	s.receive(0, 1, s.now[1])
	phases := s.finishInPhases(t, 300*ms).Phases
	last := phases[len(phases)-1].Profiles
	if got := attributed(t, runtest.Load(t, last[0].Profile, last[1].Profile)[0].Total())[1]; got < 0.1 || got > 0.11 {
		t.Errorf("in the last 0.1 s of a wait, rank 1 is awaited for %.3f s", got)
	}
}
