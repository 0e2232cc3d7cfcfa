package counters

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"gomon/internal/must"
)

// The shim wrote these, and they must never change.
const (
	timedDeadRank = "testdata/version2-dead.counters"
	timedSnapshot = "testdata/version2-phase.counters"
)

// The answers follow from testdata/version2.c.
func TestVersion2(t *testing.T) {
	for path, want := range map[string][]string{
		timedSnapshot: {"MPI_Recv in /mnt/app: 1 calls, 0 bytes", "MPI_Comm_split in /mnt/app: 1 calls, 0 bytes",
			"MPI_Recv waits for 2", "MPI_Comm_split waits for -2"},
		timedDeadRank: {"MPI_Allreduce in /mnt/app: 3 calls, 24 bytes", "MPI_Recv in /mnt/app: 1 calls, 0 bytes",
			"MPI_Probe in /mnt/app: 0 calls, 0 bytes", "MPI_Comm_split in /mnt/app: 1 calls, 0 bytes",
			"MPI_Recv waits for 2", "MPI_Comm_split waits for -2", "MPI_Allreduce waits for -2", "MPI_Allreduce keeps 3", "MPI_Probe is open"},
	} {
		p, err := Decode(load(t, path))
		must.Succeed(t, err)
		timing := p.Timing
		var got []string
		for _, s := range timing.Sites {
			got = append(got, fmt.Sprintf("%s in %s: %d calls, %d bytes", s.Function, timing.Objects[s.Object].Path, s.Calls, s.Bytes))
			if s.Function == "MPI_Recv" && (s.Time.Round(100*time.Millisecond) != 200*time.Millisecond || s.Deviation != 0) {
				t.Errorf("%s: the receive is %+v, want an exact time near 0.2 s", path, s)
			}
		}
		for _, w := range timing.Waits {
			got = append(got, fmt.Sprint(timing.Sites[w.Site].Function, " waits for ", w.Peer))
		}
		for _, a := range timing.Arrivals {
			got = append(got, fmt.Sprint(timing.Sites[a.Site].Function, " keeps ", len(a.Instances)))
		}
		for _, site := range timing.Open {
			got = append(got, timing.Sites[site].Function+" is open")
		}
		if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
			t.Errorf("%s: -want +got:\n%s", path, diff)
		}
		if timing.MPI < 150*time.Millisecond || timing.MPI > timing.Wall || timing.Threads != 1 || len(timing.Stacks) == 0 {
			t.Errorf("%s has the times %+v", path, timing)
		}
	}
}

func TestTimerRecord(t *testing.T) {
	data := load(t, timedDeadRank)
	before, err := Decode(data)
	must.Succeed(t, err)

	timer := make([]byte, 64)
	le.PutUint32(timer, recordTimer)
	le.PutUint32(timer[4:], 64)
	le.PutUint64(timer[8:], uint64(time.Minute))
	data = append(data[:le.Uint64(data[40:])], timer...)
	le.PutUint64(data[40:], uint64(len(data)))
	after, err := Decode(data)
	must.Succeed(t, err)

	// The thread's last reading is by the stopwatch, so the rank lived a minute longer and worked no more.
	if got := after.Timing; !before.Timing.TickSampled || got.TickSampled || got.Stopped != time.Minute ||
		got.Wall != before.Timing.Wall || after.Phase.End.Sub(before.Phase.End) != time.Minute {
		t.Errorf("with a suspension of a minute, %+v until %v became %+v until %v", before.Timing, before.Phase.End, got, after.Phase.End)
	}
}

func TestVersion1HasNoTimes(t *testing.T) {
	p, err := Decode(load(t, deadRank))
	if must.Succeed(t, err); p.Timing != nil {
		t.Errorf("got the times %+v", p.Timing)
	}
}

func TestOpenCallLastsUntilTheDeath(t *testing.T) {
	p, err := Decode(load(t, timedDeadRank))
	must.Succeed(t, err)
	wall, inMPI := p.Timing.Wall, p.Timing.MPI
	p.LastedUntil(p.Phase.End.Add(time.Hour))
	if got := p.Timing; got.Wall != wall+time.Hour || got.MPI != inMPI+time.Hour || got.Sites[got.Open[0]].Time != time.Hour {
		t.Errorf("an hour after %v of %v in MPI, got %+v", inMPI, wall, got)
	}
}

func TestLastCallOfAJobThatRanForAMonth(t *testing.T) {
	const month = 30 * 24 * time.Hour
	data := load(t, timedDeadRank)
	le.PutUint64(data[offsets(data, recordThread)[0]+threadSince:], le.Uint64(data[48:])+uint64(month))
	p, err := Decode(data)
	must.Succeed(t, err)
	p.LastedUntil(p.Run.Start.Add(month + time.Second))
	if open := p.Timing.Sites[p.Timing.Open[0]]; open.Time != time.Second {
		t.Errorf("a second after it began, the call has taken %v", open.Time)
	}
}

func firstCell(data []byte, kind uint16) int {
	at := offsets(data, recordCells)[0] + cellSize
	for le.Uint16(data[at+28:]) != kind {
		at += cellSize
	}
	return at
}

func TestDamageToTimes(t *testing.T) {
	whole := load(t, timedSnapshot)
	site, cell := offsets(whole, recordSite)[0], func(kind uint16) int { return firstCell(whole, kind) }
	for _, c := range []struct {
		offset int
		value  uint32
		want   string
	}{
		{site + 8, 1 << 20, "unknown function"}, {site + 12, 0, "no room"}, {site + 12, 7, "no room"}, {site + 20, 99 << 16, "unknown object"},
		{cell(cellTime) + 24, 1, "unknown site"}, {cell(cellTime) + 24, siteBit | 99, "unknown site"}, {cell(cellTime) + 12, 1 << 30, "over 18 years"},
		{cell(cellTime) + 28, cellStack, "a stack is taken for a site"}, {cell(cellTime) + 28, 0, "has no kind"},
		{cell(cellWaitP2P) + 20, 2, "a wait for an unknown rank"}, {cell(cellWaitColl) + 20, 0, "a wait for an unknown rank"},
		{cell(cellWaitP2P) + 16, 99, "unknown communicator"},
	} {
		data := slices.Clone(whole)
		le.PutUint32(data[c.offset:], c.value)
		if _, err := Decode(data); err == nil || !strings.Contains(err.Error(), c.want) || !strings.Contains(err.Error(), ": byte ") {
			t.Errorf("%d at byte %d: got %v, want %q and a place", c.value, c.offset, err, c.want)
		}
	}
}
