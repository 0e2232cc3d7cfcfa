package jobfile

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gomon/internal/must"
	"gomon/internal/packed"
	"gomon/monitor/prof"
)

var noon = time.Date(2026, 1, 5, 12, 0, 0, 0, time.UTC)

// stencil is a rank of a 3-D stencil on a grid of 40 by 50 by the rest. Its times are all different, to the nanosecond.
func stencil(rank, size int, start time.Time) *prof.Profile {
	const steps, face = 1000, 80000
	r := rand.New(rand.NewPCG(uint64(rank), 1))
	some := func(most time.Duration) time.Duration { return time.Duration(r.Int64N(int64(most))) }
	start = start.Add(some(time.Millisecond)).Truncate(time.Microsecond)
	p := &prof.Profile{
		Version: prof.FormatVersion, Rank: rank, Observed: prof.KindsOf(prof.P2P, prof.RMA, prof.Coll),
		Run:   prof.Run{Size: size, Job: "pmix:77", Host: fmt.Sprint("node", rank/128), PID: 1000 + r.IntN(4e6), Start: start, Command: "./heat in.dat", Library: "MPICH 4.0.2"},
		Phase: prof.Phase{Prefix: "prof/output", Begin: start, End: start.Add(time.Hour + some(time.Second)).Truncate(time.Microsecond)},
		Comms: []prof.Comm{{ID: prof.WorldComm, Name: "MPI_COMM_WORLD", Members: prof.Group{{First: 0, Count: size, Step: 1}}}},
	}
	t := &prof.Timing{Wall: time.Hour - some(time.Second), Threads: 1, Objects: []prof.Object{{Path: "/apps/heat", ID: "build:0123456789abcdef0123456789abcdef01234567"}}}
	flow := func(kind prof.Kind, peer int, bytes uint64) {
		p.Flows = append(p.Flows, prof.Flow{Kind: kind, Dir: prof.Out, Comm: prof.WorldComm, Peer: peer,
			Volume: prof.Volume{Bytes: steps * bytes, Msgs: steps}, Sizes: prof.Histogram{{Bucket: prof.Bucket(bytes), Msgs: steps}}})
	}
	for i, site := range []prof.Site{
		{Function: "MPI_Waitall", Calls: steps}, {Function: "MPI_Allreduce", Calls: steps, Bytes: 8 * steps * uint64(size-1)},
		{Function: "MPI_Irecv", Calls: 6 * steps}, {Function: "MPI_Isend", Calls: 6 * steps, Bytes: 6 * steps * face},
	} {
		site.Address, site.Time, site.Deviation = prof.Address{Offset: 0x1200 + 80*uint64(i)}, time.Minute+some(time.Minute), some(time.Second)*time.Duration(i/2)
		t.Sites, t.MPI = append(t.Sites, site), t.MPI+site.Time
		t.Stacks = append(t.Stacks, prof.Stack{Site: i, Frames: []prof.Address{{Offset: 0x1100}}, Time: some(time.Minute)})
		if site.Bytes > 0 {
			p.Calls = append(p.Calls, prof.Call{Function: site.Function, Calls: site.Calls, Bytes: site.Bytes})
		}
	}
	for _, step := range []int{1, -1, 40, -40, 2000, -2000} {
		peer := ((rank+step)%size + size) % size
		flow(prof.P2P, peer, face)
		t.Waits = append(t.Waits, prof.Wait{Kind: prof.P2P, Comm: prof.NoComm, Peer: peer, Time: some(10 * time.Second)})
	}
	flow(prof.Coll, prof.AllPeers, 8)
	t.Waits = append(t.Waits, prof.Wait{Site: 1, Kind: prof.Coll, Comm: prof.WorldComm, Peer: prof.AllPeers, Time: t.Sites[1].Time})
	p.Timing = t
	p.Normalize()
	return ForSpool(p, "/apps/heat")
}

func ranksOf(first, count, size int, start time.Time) (profiles []*prof.Profile) {
	for rank := first; rank < first+count; rank++ {
		profiles = append(profiles, stencil(rank, size, start))
	}
	return profiles
}

func readAll(file []byte) (h Header, profiles []*prof.Profile, err error) {
	h, err = Read(bytes.NewReader(file), "x.job", EachProfile("x.job", func(p *prof.Profile) { profiles = append(profiles, p) }))
	return h, profiles, err
}

func fixture(t testing.TB) []byte {
	t.Helper()
	file, err := os.ReadFile("testdata/version1.job")
	must.Succeed(t, err)
	return file
}

func TestVersion1Opens(t *testing.T) {
	h, profiles, err := readAll(fixture(t))
	must.Succeed(t, err)
	if h.Job != "pmix:77" || h.Executable != "/apps/heat" || h.Size != 3 || !h.Complete() || h.End.Sub(h.Start).Round(time.Minute) != time.Hour || len(profiles) != 3 {
		t.Fatalf("%+v with %d profiles", h, len(profiles))
	}
	for rank, p := range profiles {
		if want := (prof.Call{Function: "MPI_Isend", Calls: 6000, Bytes: 480e6}); p.Rank != rank || !slices.Contains(p.Calls, want) || len(p.Timing.Sites) != 4 {
			t.Errorf("rank %d is %+v", rank, p)
		}
	}
}

func TestDamageIsNeverReadAsOtherNumbers(t *testing.T) {
	file := fixture(t)
	header, want, _ := readAll(file)
	for i := range file {
		if _, _, err := readAll(file[:i]); err == nil {
			t.Fatalf("the first %d bytes pass for a file", i)
		}
		damaged := slices.Clone(file)
		damaged[i] ^= 1 << (i % 8)
		// Some bytes of gzip's own header mean nothing.
		if h, got, err := readAll(damaged); err == nil && (!cmp.Equal(h, header) || !cmp.Equal(got, want)) {
			t.Fatalf("damage to byte %d goes unseen", i)
		}
	}
}

func TestRefusals(t *testing.T) {
	claiming := func(member tar.Header) string {
		var file bytes.Buffer
		z := gzip.NewWriter(&file)
		archive := tar.NewWriter(z)
		must.Succeed(t, archive.WriteHeader(&tar.Header{Name: headerName, Size: 2}))
		_, _ = io.WriteString(archive, "{}")
		must.Succeed(t, archive.WriteHeader(&member))
		must.Succeed(t, z.Close())
		return Magic + "1\n" + file.String()
	}
	for want, file := range map[string]string{
		"not a gomon job file":  "# gomon 1 rank 0 of 1\n",
		"of version 2":          Magic + "2\n",
		"which is the limit":    claiming(tar.Header{Name: "a.prof", Size: packed.MaxText + 1}),
		"is not the plain name": claiming(tar.Header{Name: "../a.prof"}),
		"is not a regular file": claiming(tar.Header{Name: "a.prof", Typeflag: tar.TypeSymlink, Linkname: "b"}),
	} {
		if _, _, err := readAll([]byte(file)); err == nil || !strings.HasPrefix(err.Error(), "x.job: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func packAll(profiles []*prof.Profile) (all []*packed.Profile) {
	for _, p := range profiles {
		all = append(all, packed.Of(p))
	}
	return all
}

func TestPackLeavesOutTheLeastItCan(t *testing.T) {
	runs, phases := ranksOf(0, 20, 20, noon), ranksOf(0, 20, 20, noon.Add(time.Second))
	for _, p := range phases {
		p.Phase.Index = 1
	}
	limit := 1 << 20
	for _, want := range []string{"40 []", "40 [details]", "20 [details phases]", "0 [details phases profiles]"} {
		file := Pack(packAll(runs), packAll(phases), limit)
		h, profiles, err := readAll(file)
		if got := fmt.Sprint(len(profiles), h.Omitted); err != nil || got != want || len(file) > limit || !h.Complete() {
			t.Fatalf("within %d bytes: %s in %d (%v), want %s", limit, got, len(file), err, want)
		}
		limit = len(file) - 1
	}
}

func BenchmarkStencilOf100000Ranks(b *testing.B) {
	const size = 100000
	profiles := ranksOf(0, size, size, noon)
	var file []byte
	for b.Loop() {
		file = Pack(packAll(profiles), nil, 1<<30)
	}
	if b.ReportMetric(float64(len(file))/size, "bytes/rank"); len(file) >= 500*size {
		b.Error("a rank takes 500 bytes or more")
	}
}
