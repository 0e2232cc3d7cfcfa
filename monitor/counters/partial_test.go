package counters

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gomon/internal/must"
	"gomon/monitor/prof"
)

// The last communicator of the fixture is "pair", whose record follows the cells.
func TestCommunicatorThatNeverReachedTheFile(t *testing.T) {
	for _, flags := range []prof.Flags{prof.CutShort, prof.CutShort | prof.Lossy, prof.Lossy, 0} {
		data := load(t, deadRank)
		le.PutUint32(data[12:], uint32(flags))
		le.PutUint64(data[40:], uint64(slices.Max(offsets(data, recordComm))))
		p, err := Decode(data)
		if flags == 0 { // a snapshot has every record
			if !errors.Is(err, errUnknownComm) {
				t.Errorf("a snapshot: got %v", err)
			}
			continue
		}
		must.Succeed(t, err)
		sends := prof.Call{Function: "MPI_Sendrecv", Calls: 5, Bytes: 200}
		if p.Phase.Flags != flags|prof.Lossy || !slices.Contains(p.Calls, sends) {
			t.Errorf("flags %v: got %v and %v", flags, p.Phase.Flags, p.Calls)
		}
	}
}

func TestEmptyFiles(t *testing.T) {
	whole := load(t, deadRank)
	t.Chdir(t.TempDir())
	for rank, data := range [][]byte{nil, {0, 0}, make([]byte, 1<<16), slices.Concat(make([]byte, 8), whole[8:])} {
		path := fmt.Sprintf("x.%d.1-1.counters", rank)
		must.Succeed(t, os.WriteFile(path, data, 0o666))
		_, readErr := ReadFile(path)
		if _, err := Decode(data); !errors.Is(err, ErrEmpty) || !errors.Is(readErr, ErrEmpty) {
			t.Errorf("%d bytes: got %v and %v", len(data), err, readErr)
		}
	}
	must.Succeed(t, os.WriteFile("x.4.1-1.counters", whole, 0o666))
	if files, errs := ReadAll([]string{"."}); len(files) != 1 || errs != nil {
		t.Errorf("got %d files and %v", len(files), errs)
	}
	starting, err := os.Open("x.2.1-1.counters")
	must.Succeed(t, err)
	must.Succeed(t, syscall.Flock(int(starting.Fd()), syscall.LOCK_EX))
	must.Succeed(t, RemoveEmpty([]string{"."}))
	must.Succeed(t, starting.Close())
	if left, _ := filepath.Glob("*"); !slices.Equal(left, []string{"x.2.1-1.counters", "x.4.1-1.counters"}) {
		t.Errorf("left: %v", left)
	}
}

// withIdleComms adds communicators that no cell uses, each with a group of its own.
func withIdleComms(t testing.TB, count int) []byte {
	t.Helper()
	data := load(t, deadRank)
	groups, comms := offsets(data, recordGroup), offsets(data, recordComm)
	recordAt := func(at int) []byte { return slices.Clone(data[at:][:le.Uint32(data[at+4:])]) }
	group, comm := recordAt(groups[0]), recordAt(comms[0])
	for i := range count {
		le.PutUint64(comm[8:], uint64(1000+i))
		le.PutUint32(comm[16:], uint32(len(groups)+1+i))
		data = append(append(data, group...), comm...)
	}
	le.PutUint64(data[40:], uint64(len(data)))
	return data
}

// Only the state names this communicator, and what makes no sense in the state is left out.
func TestStateOnACommunicatorWithADamagedGroup(t *testing.T) {
	data := load(t, siteModeRank)
	want, err := Decode(data)
	must.Succeed(t, err)
	groups, comms := len(offsets(data, recordGroup)), len(offsets(data, recordComm))
	for _, words := range [][recordAlign / 4]uint32{
		{recordGroup, recordAlign}, // with no spans
		{recordComm, recordAlign, 1000, 0, uint32(groups + 1)},
		{recordCommState, recordAlign, uint32(comms + 1), 0, 1},
	} {
		data, err = binary.Append(data, le, words)
		must.Succeed(t, err)
	}
	le.PutUint64(data[40:], uint64(len(data)))
	got, err := Decode(data)
	must.Succeed(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestIdleCommunicatorsAreNotParsed(t *testing.T) {
	want, err := Decode(load(t, deadRank))
	must.Succeed(t, err)
	data := withIdleComms(t, 5000)
	var got *prof.Profile
	if allocations := testing.AllocsPerRun(1, func() { got, err = Decode(data) }); allocations > 1000 {
		t.Errorf("%v allocations", allocations)
	}
	must.Succeed(t, err)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func BenchmarkDecode(b *testing.B) {
	for _, idle := range []int{0, 60000} {
		data := withIdleComms(b, idle)
		b.Run(fmt.Sprint("idle=", idle), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, err := Decode(data)
				must.Succeed(b, err)
			}
		})
	}
}
