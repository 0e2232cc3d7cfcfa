package cli

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"gomon/monitor/prof"
)

// randomTimes has estimates that may exceed the wall time, and margins from none to many times that.
func randomTimes(random *rand.Rand, wall time.Duration) profileEdit {
	part := func(of time.Duration) time.Duration {
		return time.Duration(float64(of) * []float64{0, 0.001, 0.03, 0.3, 1, 1.2}[random.IntN(6)] * (1 - random.Float64()/20))
	}
	tickSampled, exact := random.IntN(3) == 0, random.IntN(4) == 0
	return func(p *prof.Profile) {
		t := &prof.Timing{Wall: wall, Threads: 1, TickSampled: tickSampled}
		for i, function := range []string{"MPI_Recv", "MPI_Test", "MPI_File_write"}[:1+random.IntN(3)] {
			site := prof.Site{Function: function, Address: prof.Address{Object: prof.NoObject}, Calls: 5000, Time: part(wall)}
			if !exact {
				site.Deviation = part(part(wall))
			}
			t.Sites, t.MPI = append(t.Sites, site), min(wall, t.MPI+site.Time)
			t.Waits = append(t.Waits, prof.Wait{Site: i, Peer: random.IntN(p.Run.Size), Time: site.Time})
		}
		p.Timing = t
	}
}

var (
	quantity  = regexp.MustCompile(`(\(?[-+])?([\d,.]*\d)(?:( ± |–)([\d,.]+))?(%| [nµm]?s\b)`)
	unitValue = map[string]float64{"%": 1, " ns": 1, " µs": 1e3, " ms": 1e6, " s": 1e9}
)

// expectPossible checks that each share in a text lies within 0 to 100%, and each time within 0 to most. It returns how many had a margin.
func expectPossible(t *testing.T, text string, most time.Duration) (estimates int) {
	t.Helper()
	number := func(digits string) float64 {
		n, _ := strconv.ParseFloat(strings.ReplaceAll(digits, ",", ""), 64)
		return n
	}
	for _, m := range quantity.FindAllStringSubmatch(strings.Join(strings.Fields(text), " "), -1) {
		low, high, limit := number(m[2]), number(m[2]), float64(most)*1.005/unitValue[m[5]] // a time has three digits
		switch m[3] {
		case " ± ":
			low, high, estimates = low-number(m[4]), high+number(m[4]), estimates+1
		case "–":
			high, estimates = number(m[4]), estimates+1
		}
		if m[5] == "%" {
			limit = 100 + 1e-9
		}
		if isChange := m[5] == "%" && m[1] != ""; !isChange && (low < 0 || low > high || high > limit) {
			t.Errorf("%q is impossible within %v:\n%s", m[0], most, text)
		}
	}
	return estimates
}

func TestNothingImpossibleIsShown(t *testing.T) {
	t.Chdir(t.TempDir())
	estimates := 0
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 23))
		size, wall := 3+random.IntN(2), time.Duration((1+random.Float64())*float64(int64(time.Millisecond)<<random.IntN(16)))
		for _, path := range []string{"a.prof", "b.prof"} {
			var text []byte
			edit := randomTimes(random, wall)
			for rank := range size {
				p := profile(rank, size, 0)
				edit(p)
				p.Normalize()
				text = append(text, prof.Marshal(p)...)
			}
			writeFile(t, path, string(text))
		}
		for line, most := range map[string]time.Duration{
			"a.prof": wall * time.Duration(size), "--details a.prof": wall * time.Duration(size), // these sum over the ranks
			"diff --fail-above-time 5 a.prof b.prof": wall,
		} {
			text, _ := outcome(strings.Fields(line)...)
			estimates += expectPossible(t, text, most)
		}
	}
	if estimates < 100 {
		t.Errorf("only %d estimates were shown", estimates)
	}
}

func TestShortRun(t *testing.T) {
	enterJob(t, 4, working(14, 0, 13, 1, 1, 1))
	text := squeezed(monagg(t, "--details prof", 0))
	contains(t, text, "Time 14.0 ms, 71.4% in MPI", "Cause unknown: the run is too short to judge")
	lacks(t, text, "±", "Waiting for")

	enterJob(t, 4, working(14, 10, 1))
	text = squeezed(monagg(t, "--details prof", 0))
	contains(t, text, "14.0 ms, of which the part in MPI is unknown", "an unknown part of the ranks' 56.0 ms", "4 unknown unknown")
	lacks(t, text, "±")

	enterJob(t, 4, working(500, 0, 500, 100, 100, 100))
	contains(t, monagg(t, "findings prof", 0), "rank 0 sends late")
}
