package sampler

import (
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"gomon/internal/must"
	"gomon/monitor/internal/unwind"
	"gomon/monitor/prof"
)

// startDeep returns the program's process id, and a function that has it work once.
func startDeep(t testing.TB, flags ...string) (pid int, work func() time.Duration) {
	t.Helper()
	program := filepath.Join(t.TempDir(), "deep")
	if out, err := exec.Command("gcc", append(flags, "testdata/deep.c", "-o", program)...).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	cmd := exec.Command(program)
	in, err := cmd.StdinPipe()
	must.Succeed(t, err)
	out, err := cmd.StdoutPipe()
	must.Succeed(t, err)
	must.Succeed(t, cmd.Start())
	t.Cleanup(func() { must.Succeed(t, in.Close()); must.Succeed(t, cmd.Wait()) })
	work = func() (took time.Duration) {
		_, err := io.WriteString(in, ".")
		must.Succeed(t, err)
		_, err = fmt.Fscanln(out, &took)
		must.Succeed(t, err)
		return took
	}
	work() // it has then loaded its libraries
	return cmd.Process.Pid, work
}

func TestStacksAreWhole(t *testing.T) {
	for _, flags := range [][]string{{"-O2"}, {"-O0"}, {"-O2", "-no-pie"}} {
		pid, work := startDeep(t, flags...)
		r := NewHost(new(unwind.Cache), func() {}).Add(pid)
		r.follow([]int{pid}, plan{time.Millisecond, largestRing, 4096})
		work()
		r.follow(nil, plan{})
		p := &prof.Profile{Timing: &prof.Timing{}}
		r.Describe(p)
		frames := p.Timing.Samples.Frames
		var all, whole time.Duration
		for _, f := range frames {
			depth := 1
			for at := f.Caller; at != prof.NoCaller; at = frames[at].Caller {
				depth++
			}
			if all += f.Time; depth >= 24 { // aligned, descend 21 times, main, and what calls that
				whole += f.Time
			}
		}
		if all == 0 || whole < all*9/10 {
			t.Errorf("%s: %s of %s are in whole stacks; the obstacle is %q", flags, whole, all, p.Timing.Samples.Obstacle)
		}
	}
}

func TestOnlyALongPhaseIsSampledLessOften(t *testing.T) {
	const period = time.Millisecond
	for age, want := range map[time.Duration]time.Duration{0: period, 3999 * period: period, 4000 * period: 2 * period, 8000 * period: 4 * period, time.Hour: 4 * period} {
		if got := (plan{period: period}).after(age).period; got != want {
			t.Errorf("after %s the period is %s, want %s", age, got, want)
		}
	}

	pid, work := startDeep(t, "-O2")
	young, isTendDue := plan{period, largestRing, 4096}, false
	r := NewHost(new(unwind.Cache), func() { isTendDue = true }).Add(pid)
	begin := time.Now().Add(-time.Hour)
	r.Mark(begin)
	for i, want := range []time.Duration{4 * period, period} {
		r.follow([]int{pid}, young)
		isTendDue = false
		work()
		p := &prof.Profile{Phase: prof.Phase{Index: 1 + i, Begin: begin, End: time.Now()}, Timing: &prof.Timing{}}
		r.Mark(p.Phase.End)
		r.Describe(p)
		samples := p.Timing.Samples
		var sampled time.Duration
		for _, f := range samples.Frames {
			sampled += f.Time
		}
		if samples.Period != want || sampled == 0 || sampled%want != 0 || isTendDue != (want > period) {
			t.Errorf("phase %d has %s in samples of %s, want samples of %s; a change of plan is due: %t", 1+i, sampled, samples.Period, want, isTendDue)
		}
		begin = time.Now()
		r.Mark(begin)
	}
	r.follow(nil, young)
}

func TestAStuckHostIsWaitedForOnce(t *testing.T) {
	h, hangs := NewHost(new(unwind.Cache), func() {}), make(chan struct{})
	if h.attempt(func() { <-hangs }) || h.attempt(func() {}) || !h.isStuck.Load() {
		t.Error("work that hangs is not noticed")
	}
	close(hangs)
	if h.do(func() {}); h.isStuck.Load() {
		t.Error("the host stays stuck")
	}
}

// BenchmarkSample samples 50 times as often as the keeper does, so that the cost shows. It scales that to the budgets.
func BenchmarkSample(b *testing.B) {
	pid, work := startDeep(b, "-O2")
	r, p := NewHost(new(unwind.Cache), func() {}).Add(pid), planFor(1)
	p.period, p.ring = 200*time.Microsecond, 2*largestRing
	var inRank, inKeeper []float64 // ns for a sample
	total := func() (sum time.Duration) {
		for _, spent := range r.whole.times {
			sum += spent
		}
		return sum
	}
	for b.Loop() {
		bare, before := work(), total()
		r.follow([]int{pid}, p)
		sampled, began := work(), time.Now()
		r.drain()
		drained, samples := time.Since(began), float64((total()-before)/p.period)
		r.follow(nil, p)
		inRank, inKeeper = append(inRank, float64(sampled-bare)/samples), append(inKeeper, float64(drained)/samples)
	}
	median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }
	b.ReportMetric(median(inRank), "ns/sample-in-rank")
	b.ReportMetric(median(inKeeper), "ns/sample-in-keeper")
	b.ReportMetric(100*median(inRank)/float64(planFor(1).period), "%-of-rank")
	b.ReportMetric(100*128*median(inKeeper)/float64(planFor(128).period), "%-of-core-for-128")
}
