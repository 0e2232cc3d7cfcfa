package counters

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"gomon/internal/must"
	"gomon/monitor/prof"
)

// liveFile makes one of 448 bytes with two records: the timer, and the open phase, whose rank counts on a keeper.
func liveFile(t *testing.T, used uint64, recordSize uint32) *os.File {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "counters"))
	must.Succeed(t, err)
	t.Cleanup(func() { _ = file.Close() })
	must.Succeed(t, file.Truncate(64+64+320))
	writeAt(t, file, 0, header{Magic: [8]byte([]byte(Magic)), Version: layoutVersion, Size: 1, Used: used})
	writeAt(t, file, 64, recordHead{recordTimer, 64})
	writeAt(t, file, 128, openPhaseRecord{Record: recordHead{recordOpenPhase, recordSize}, Kept: 1})
	return file
}

func writeAt(t *testing.T, file *os.File, offset int64, value any) {
	t.Helper()
	data, err := binary.Append(nil, binary.NativeEndian, value)
	must.Succeed(t, err)
	_, err = file.WriteAt(data, offset)
	must.Succeed(t, err)
}

func TestTruncatedFileDoesNotKillTheKeeper(t *testing.T) {
	live, err := OpenLive(liveFile(t, 448, 320))
	if err != nil || !live.IsKept() {
		t.Fatalf("the whole file is not watched: %v", err)
	}
	defer live.Close()
	must.Succeed(t, live.File.Truncate(0))
	cut := live.BeginCut()
	if _, err := cut.Read(func() time.Duration { return 0 }); err == nil || live.IsKept() || live.state() != 0 || cut.Commit(1) {
		t.Error("the empty file is still in use")
	}
}

func TestACallThatEndsAtACutKeepsItsTime(t *testing.T) {
	const thread, baselines = 448, 448 + 768
	const cells = baselines + (baselineHeadSize+3*unsafe.Sizeof(baseline{})+63)/64*64
	const firstCell = cells + unsafe.Sizeof(cellsRecord{})
	const comm = (firstCell + cellsPerBlock*unsafe.Sizeof(storedCell{}) + 63) / 64 * 64
	const end, function, took = comm + 256, 7, time.Second
	for _, endsWhileCopied := range []bool{true, false} {
		file := liveFile(t, 448, 320)
		live, err := OpenLive(file)
		must.Succeed(t, err)
		defer live.Close()
		must.Succeed(t, file.Truncate(int64(end)))
		writeAt(t, file, int64(unsafe.Offsetof(header{}.Used)), uint64(end))
		writeAt(t, file, thread, threadRecord{Record: recordHead{recordThread, baselines - thread}, Site: function})
		writeAt(t, file, baselines, recordHead{recordBaseline, uint32(cells - baselines)})
		writeAt(t, file, int64(cells), recordHead{recordCells, uint32(comm - cells)})
		writeAt(t, file, int64(comm), recordHead{recordComm, uint32(end - comm)})
		writeAt(t, file, int64(firstCell+unsafe.Offsetof(storedCell{}.Key)), [2]uint64{1, function | cellTime<<32})
		endCall := func() {
			writeAt(t, file, thread+int64(unsafe.Offsetof(threadRecord{}.Site)), uint32(0))
			writeAt(t, file, int64(firstCell), [2]uint64{volumeMsgs: 1, volumeBytes: uint64(took)})
		}

		cut := live.BeginCut()
		_, err = cut.Read(func() time.Duration {
			if endsWhileCopied {
				endCall()
			}
			return took
		})
		must.Succeed(t, err)
		endCall()
		must.Succeed(t, cut.subtractBaselines(int64(took)))
		if got := time.Duration(view[storedCell](cut.data[firstCell:]).Volume[volumeBytes]); got != took {
			t.Errorf("the phase has %s of a call of %s; it ended while the file was copied: %t", got, took, endsWhileCopied)
		}
	}
}

func TestDamagedFileIsNotWatched(t *testing.T) {
	for _, c := range []struct {
		used uint64
		size uint32
	}{{0, 320}, {321, 320}, {1 << 63, 320}, {448, 0}, {448, 64}, {448, 250}, {448, 448}} {
		if _, err := OpenLive(liveFile(t, c.used, c.size)); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}

func TestStacksHoldUntilTheRankMakesProgress(t *testing.T) {
	const thread, room, end = headerSize, headerSize + 768, headerSize + 768 + 1024
	file := liveFile(t, 448, 320)
	writeAt(t, file, end-8, uint64(0))
	writeAt(t, file, int64(unsafe.Offsetof(header{}.Used)), uint64(end))
	writeAt(t, file, thread, recordHead{recordThread, room - thread})
	writeAt(t, file, room, recordHead{recordStall, end - room})
	live := &LiveFile{File: file}
	noted := func() *prof.Stall {
		data, _, err := readUsed(file)
		must.Succeed(t, err)
		s := &sums{decoder: &decoder{profile: prof.Profile{Timing: &prof.Timing{Objects: make([]prof.Object, 2)}, State: &prof.State{}}}}
		must.Succeed(t, eachRecord(data, s.describe))
		s.addStall()
		return s.profile.State.Stall
	}
	writeAt(t, file, thread+24, time.Hour)
	progress, known := live.Progress()
	if !known || progress.Last != time.Hour || noted() != nil {
		t.Fatalf("progress %v, stacks %v", progress, noted())
	}
	stall, objects := &prof.Stall{Backtraces: []prof.Backtrace{{Thread: 7, Activity: prof.Runs, Frames: []prof.Address{{Offset: 9}}}}}, []prof.Object{{Path: "/app"}}
	must.Succeed(t, live.NoteStall(progress, stall, objects))
	if got := noted(); got == nil || got.Backtraces[0].Frames[0] != (prof.Address{Object: 2, Offset: 9}) {
		t.Errorf("got %+v", got)
	}
	if err := live.NoteStall(progress, stall, slices.Repeat(objects, 100)); !errors.Is(err, ErrNoRoom) || noted() == nil {
		t.Errorf("too long a note gives %v, and leaves %v", err, noted())
	}
	if writeAt(t, file, thread+24, 2*time.Hour); noted() != nil {
		t.Error("the stacks outlast the stall")
	}
}
