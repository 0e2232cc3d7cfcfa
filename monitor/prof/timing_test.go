package prof

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

// The file with times must read like this for ever. Never regenerate it.
const timedPath = "testdata/version1-timed.1.prof"

func timed() *Profile {
	const pair = 0x9f3a6c01d2e47b58
	start := time.Date(2026, 1, 5, 9, 30, 0, 0, time.UTC)
	return &Profile{
		Version: 1, Rank: 1, Observed: KindsOf(P2P, RMA, Coll),
		Run:   Run{Size: 3, Host: "node7", PID: 4711, Start: start},
		Phase: Phase{Prefix: "prof/output", Flags: CutShort, Begin: start, End: start.Add(3 * time.Second)},
		Comms: []Comm{{ID: WorldComm, Name: "MPI_COMM_WORLD", Members: Group{{0, 3, 1}}}, {ID: pair, Members: Group{{2, 2, -1}}}},
		Timing: &Timing{
			Wall: 3e9, MPI: 2e9, Threads: 2, TickSampled: true,
			Objects: []Object{{"/opt/my app", "build:0a1b"}, {"/opt/libé.so", "file:4096:17"}},
			Sites: []Site{
				{"MPI_Allreduce", Address{0, 0x11f4}, 40, 320, 5e8, 0},
				{"MPI_Waitall", Address{1, 0x2a}, 9000, 0, 15e8, 7e6},
				{"MPI_Win_lock", Address{NoObject, 0}, 1, 0, 900, 0},
			},
			Stacks: []Stack{{1, []Address{{0, 0x1300}, {NoObject, 0}}, 14e8}},
			Waits: []Wait{
				{0, Coll, pair, AllPeers, 5e8, nil}, {1, P2P, NoComm, UnknownPeer, 1e8, nil}, {1, P2P, NoComm, Foreign, 2e8, nil},
				{1, P2P, NoComm, 2, 12e8, nil}, {2, RMA, NoComm, 0, 900, nil},
			},
			Arrivals: []Arrivals{{0, pair, []Instance{{1, 1000, 50}, {2, 3000, 60}, {19, 2e9, 4e8}}}},
			Open:     []int{1},
		},
	}
}

func timedText(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile(timedPath)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTimesAreWrittenAndRead(t *testing.T) {
	text := timedText(t)
	if diff := cmp.Diff(text, string(Marshal(timed()))); diff != "" {
		t.Errorf("-fixture +written:\n%s", diff)
	}
	expectProfiles(t, text, timed())
	expectProfiles(t, "\ufeff"+strings.NewReplacer("\n", "\r\n", "\t", "   ").Replace(text), timed())
}

func TestDamageToTimesIsLocated(t *testing.T) {
	text := timedText(t)
	for _, c := range []struct{ old, new, want string }{
		{"wall=3000000000", "wall=-1", "expected a whole number"},
		{"mpi=2000000000", "mpi=9000000000000000000", "expected a time in MPI of under 18 years"},
		{"#:open\t1\t1", "#:time\t1\twall=1", "a second #:time record"},
		{"0+11f4", "2+11f4", "object 2 has no #:object record"},
		{"0+11f4", "0+xyz", "expected an address"},
		{"\t500000000\t0\n", "\t500000000\n", "the line is truncated"},
		{"#:stack\t1\t1", "#:stack\t1\t3", "site 3 has no #:site record"},
		{"0+1300", "1300", "expected an address"},
		{"\trma\t-", "\tinternal\t-", "expected p2p, rma or coll"},
		{"p2p\t-\t2", "p2p\t-\t3", "peer 3 is out of range"},
		{"p2p\t-\t2", "p2p\tworld\tall", "only a collective"},
		{"9f3a6c01d2e47b58\tall", "9f3a6c01d2e47b58\t2", "only a collective"},
		{"9f3a6c01d2e47b58\tall", "00000000000000ab\tall", "communicator 00000000000000ab has no #:comm record"},
		{"#:open\t1\t1", "#:candidate\t1\t0\t-\t2\t5", "site 0 has no #:wait record for an unknown peer"},
		{"#:open\t1\t1", "#:candidate\t1\t1\t-\t3\t5", "peer 3 is out of range"},
		{"1:2000:60", "1:2000", "the line is truncated"},
		{"1:2000:60", "0:2000:60", "expected a later call"},
		{"#:open\t1\t1", "#:open\t1\t3", "site 3 has no #:site record"},
	} {
		before, _, _ := strings.Cut(text, c.old)
		expectError(t, strings.Replace(text, c.old, c.new, 1), fmt.Sprintf("x:%d: %s", 1+strings.Count(before, "\n"), c.want))
	}
}

func randomTiming(r *rand.Rand, p *Profile) *Timing {
	length := func() time.Duration { return time.Duration(r.Int64N(maxTime) >> r.IntN(60)) }
	t := &Timing{Wall: length(), MPI: length(), Threads: r.IntN(300)}
	for range r.IntN(4) {
		t.Objects = append(t.Objects, Object{randomText(r), randomText(r)})
	}
	address := func() Address {
		if object := r.IntN(len(t.Objects)+1) - 1; object != NoObject {
			return Address{int32(object), r.Uint64() >> r.IntN(64)}
		}
		return Address{Object: NoObject}
	}
	for site := range r.IntN(6) {
		t.Sites = append(t.Sites, Site{"MPI_Wait", address(), r.Uint64(), r.Uint64(), length(), length()})
		comm := p.Comms[r.IntN(len(p.Comms))].ID
		t.Stacks = append(t.Stacks, Stack{site, []Address{address(), address(), address()}[r.IntN(3):], length()})
		peer := []int{r.IntN(p.Run.Size), Foreign, UnknownPeer}[r.IntN(3)]
		wait := Wait{site, Kind(r.IntN(2)), NoComm, peer, length(), nil}
		if wait.Kind == P2P && peer == UnknownPeer {
			wait.Candidates = []Candidate{{NoComm, r.IntN(p.Run.Size), length()}, {NoComm, AnyPeer, length()}, {NoComm, UnknownPeer, 1}, {comm, AllPeers, 2}}
		}
		t.Waits = append(t.Waits, wait, Wait{site, Coll, comm, AllPeers, length(), nil})
		arrivals, last := Arrivals{Site: site, Comm: comm}, Instance{}
		for range r.IntN(5) {
			last = Instance{last.Number + 1 + r.Uint64N(1e6), last.Begin + length()/8, length()}
			arrivals.Instances = append(arrivals.Instances, last)
		}
		t.Arrivals = append(t.Arrivals, arrivals)
		if r.IntN(4) == 0 {
			t.Open = append(t.Open, site)
		}
	}
	return t
}

func TestTimesRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(4, 4))
	for i := 0; i < 300 && !t.Failed(); i++ {
		p := randomProfile(r)
		p.Timing = randomTiming(r, p)
		expectProfiles(t, string(Marshal(p)), p)
	}
}

func TestSuspensionAndTimerAreWrittenAndRead(t *testing.T) {
	p := timed()
	p.Timing.TickSampled, p.Timing.Stopped = false, 6*time.Second
	text := strings.Replace(timedText(t), "threads=2", "threads=2\ttimer=2\tstopped=6000000000", 1)
	if diff := cmp.Diff(text, string(Marshal(p))); diff != "" {
		t.Errorf("-want +written:\n%s", diff)
	}
	expectProfiles(t, text, p)
}

func TestBias(t *testing.T) {
	const ms = time.Millisecond
	for _, c := range []struct {
		what        string
		tickSampled bool
		site        Site
		want        time.Duration
	}{
		{"900 ticks of 1 ms, and nothing else", true, Site{Time: 900 * ms, Deviation: 30 * ms}, 900 * ms},
		{"4 ticks of 1 ms beside long calls", true, Site{Time: 900 * ms, Deviation: 2 * ms}, 8 * ms},
		{"10,000 ticks of 20 ms in an hour", true, Site{Time: time.Hour, Deviation: 2000 * ms}, 440 * time.Second},
		{"no tick", true, Site{Time: 900 * ms}, 0},
		{"today's timer", false, Site{Time: 900 * ms, Deviation: 30 * ms}, 0},
	} {
		if got := (&Timing{TickSampled: c.tickSampled}).Bias(&c.site); got != c.want {
			t.Errorf("%s: a bias of %v, want %v", c.what, got, c.want)
		}
	}
}
