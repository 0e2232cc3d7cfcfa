package netpipe

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gomon/workloads/internal/traffic"
)

// The sizes are those that NetPIPE 3.7.2 measures with the same -l, -u and -p.
func TestSizesAreNetPIPEs(t *testing.T) {
	for _, c := range []struct {
		lower, upper, perturbation int
		want                       string
	}{
		{1, 256, 3, "1 2 3 4 6 8 12 13 16 19 21 24 27 29 32 35 45 48 51 61 64 67 93 96 99 125 128 131 189 192 195 253 256 259"},
		{100, 700, 7, "93 100 107 143 150 157 193 200 207 293 300 307 393 400 407 593 600 607"},
		{5, 100, 0, "5 7 9 13 17 25 33 49 65 97"},
		{2, 40, 1, "2 3 4 6 7 8 9 11 12 13 15 16 17 23 24 25 31 32 33"},
		{3, 50, 3, "3 4 5 7 9 13 14 17 20 22 25 28 30 33 36 46 49 52"},
		{1024, 1024, 3, "1021 1024 1027"},
		{1, 1, 3, "1"},
	} {
		o := Options{Lower: c.lower, Upper: c.upper, Perturbation: c.perturbation}
		if got := fmt.Sprint(o.Sizes()); got != "["+c.want+"]" {
			t.Errorf("-l %d -u %d -p %d: got %s, want %s", c.lower, c.upper, c.perturbation, got, c.want)
		}
	}
	if sizes := Defaults().Sizes(); len(sizes) != 124 || sizes[123] != 8388611 {
		t.Errorf("the default sizes are %v, want 124 that end in 8388611", sizes)
	}
	if got := (Options{Lower: 10, Upper: 35, Step: 10}).Sizes(); !slices.Equal(got, []int{10, 20, 30}) {
		t.Errorf("steps of 10: got %v", got)
	}
}

func TestValidate(t *testing.T) {
	for want, o := range map[string]Options{
		"--max-bytes is only 8": {Lower: 9, Upper: 8},
		"more than 100000":      {Lower: 1, Upper: MaxBytes, Step: 1},
		"--bidirectional both":  {Stream: true, Bidirectional: true},
		"one of --put":          {Put: true, Get: true},
		"--no-fence needs":      {NoFence: true},
		"are for sends":         {Get: true, AnySource: true},
		"--burst all at once":   {Prepost: true, Burst: true},
		"can be at most 512":    {Lower: 1 << 20, Upper: 1 << 20, Integrity: true, Repeats: 513},
		"can be at most 131072": {Lower: 1, Upper: 1, Burst: true, Repeats: 1e9},
	} {
		if err := o.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", o, err, want)
		}
	}
}

// Whatever the options and the speed of the link, messages stay within their
// area, and have slots of their own where they must.
func TestSlotsFit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		o := Options{
			Lower: 1 + random.IntN(5000), Upper: 5000 << random.IntN(14), Perturbation: random.IntN(50),
			Trials: 1, Repeats: random.IntN(2) * random.IntN(8), TrialMillis: 1,
			Burst: random.IntN(2) == 0, Cold: random.IntN(2) == 0,
			SendOffset: random.IntN(pageBytes), ReceiveOffset: random.IntN(pageBytes),
		}
		area, position := o.areaBytes(), 0
		curveOf(t, o, func(size, repeats int) (timing, error) {
			r := o.ringAfter(position, area, size, repeats)
			position = r.position(repeats)
			if size < 1 || size+max(o.SendOffset, o.ReceiveOffset) > r.slotBytes || r.slots*r.slotBytes > area ||
				o.Burst && r.slots < repeats {
				t.Fatalf("%+v: %d of %d bytes in %+v, in an area of %d", o, repeats, size, r, area)
			}
			return timing{wall: random.Float64() * 1e-7 * float64(repeats)}, nil
		})
	}
}

func curveOf(t *testing.T, o Options, trial trialFunc) (curve []Point) {
	t.Helper()
	err := o.trace(trial, func(p Point) error {
		curve = append(curve, p)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return curve
}

func TestStatistics(t *testing.T) {
	walls := []float64{40, 20, 60} // of 5 round trips: 4, 2 and 6 a message
	o := Options{Lower: 1, Upper: 1, Trials: 3, Repeats: 5}
	p := curveOf(t, o, func(int, int) (timing, error) {
		wall := walls[0]
		walls = walls[1:]
		return timing{wall, wall / 2, wall / 4}, nil
	})[0]
	got, want := []float64{p.Best, p.Mean, p.Variance, p.User, p.System}, []float64{2, 4, 8.0 / 3, 2, 1}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAdaptiveRepeatsFitTheTrialAndStopWhenSlow(t *testing.T) {
	o := Options{Lower: 100, Upper: 1000, Trials: 1, TrialMillis: 12_000}
	var got []int
	for _, p := range curveOf(t, o, func(size, repeats int) (timing, error) {
		return timing{wall: 2 * float64(size*repeats) / 250}, nil // 250 bytes a second
	}) {
		got = append(got, p.Bytes, p.Repeats)
	}
	if want := []int{100, 15, 150, 10, 200, 8, 300, 5}; !slices.Equal(got, want) {
		t.Errorf("sizes and repeats %v, want %v", got, want)
	}
}

func TestFileLine(t *testing.T) {
	p := Point{Bytes: 1024, Best: 1.0 / (1 << 16)}
	if got, want := (Options{}).FileLine(p), "    1024 512.000000   0.00001526\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got, want := (Options{Bidirectional: true}).FileLine(p), "    2048 1024.000000   0.00001526\n"; got != want {
		t.Errorf("both ways: got %q, want %q", got, want)
	}
}

func TestPatternTellsMessagesApart(t *testing.T) {
	seen := map[string]label{}
	for i := range 200 {
		l, message := label{i % 2, i / 2 % 10, i / 20}, make([]byte, 13)
		Options{}.fill(message, l)
		if other, again := seen[string(message)]; again || bytes.IndexByte(message, 0) >= 0 {
			t.Errorf("%v is %x, which has a zero or is also %v", l, message, other)
		}
		seen[string(message)] = l
	}
}

func TestTrafficOfAStream(t *testing.T) {
	plan := traffic.NewPlan(Ranks)
	o := Options{Lower: 4, Upper: 8, Trials: 2, Repeats: 5, Stream: true}
	o.Traffic(plan.World(), curveOf(t, o, func(int, int) (timing, error) { return timing{}, nil }))
	tally := traffic.TallyOf(plan)
	out, back := tally[traffic.Key{Rank: 0, What: "MPI_Send"}], tally[traffic.Key{Rank: 1, What: "MPI_Send"}]
	if out.Bytes != (4+6+8)*10 || out.Msgs != 30 || back.Msgs != 0 {
		t.Errorf("rank 0 sends %+v and rank 1 %+v, want 180 bytes in 30 and nothing", out, back)
	}
}

func TestCompareNamesTheFirstWrongByte(t *testing.T) {
	if err := compare([]byte{1, 2, 3}, []byte{1, 2, 3}, label{}); err != nil {
		t.Error(err)
	}
	err := compare([]byte{1, 0, 0}, []byte{1, 2, 3}, label{sender: 1, round: 7})
	if want := "at 3 bytes: byte 1 of message 7 from rank 1 is 0x00, not 0x02"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

// MPI forbids sending from a buffer that a receive or a peer may be writing.
func TestOnlyBlockingTurnsShareABuffer(t *testing.T) {
	if !Defaults().echoes() {
		t.Error("a plain ping-pong does not send back what it received")
	}
	for _, o := range []Options{{Prepost: true}, {Burst: true}, {Bidirectional: true}, {Put: true}, {Get: true}} {
		if o.echoes() {
			t.Errorf("%+v sends from its receive buffer", o)
		}
	}
}
