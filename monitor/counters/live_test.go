package counters

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gomon/internal/must"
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
	if _, err := cut.Read(); err == nil || live.IsKept() || live.state() != 0 || cut.Commit(1) {
		t.Error("the empty file is still in use")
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

func TestProgressIsThatOfTheFirstThread(t *testing.T) {
	live := &LiveFile{File: liveFile(t, 448, 320)}
	if _, known := live.Progress(); known {
		t.Error("a rank without a thread makes progress")
	}
	writeAt(t, live.File, 64, uint32(recordThread))
	for _, want := range []time.Duration{time.Hour, 2 * time.Hour} {
		writeAt(t, live.File, 64+24, want)
		if got, known := live.Progress(); !known || got != want {
			t.Errorf("progress at %v is read as %v", want, got)
		}
	}
}
