package keeper

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// counterFile makes one of 448 bytes with two records: type 15, the timer, and type 8, the open phase, whose rank counts on a keeper.
func counterFile(t *testing.T, used uint64, recordSize uint32) *os.File {
	t.Helper()
	data := make([]byte, 64+64+320)
	binary.NativeEndian.PutUint64(data[40:], used)
	binary.NativeEndian.PutUint32(data[64:], 15)
	binary.NativeEndian.PutUint32(data[68:], 64)
	binary.NativeEndian.PutUint32(data[128:], 8)
	binary.NativeEndian.PutUint32(data[132:], recordSize)
	binary.NativeEndian.PutUint64(data[152:], 1)
	file, err := os.Create(filepath.Join(t.TempDir(), "counters"))
	if err == nil {
		t.Cleanup(func() { closeAll([]*os.File{file}) })
		_, err = file.Write(data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestTruncatedFileDoesNotKillTheKeeper(t *testing.T) {
	live, err := openLive(counterFile(t, 448, 320))
	if err != nil || !live.isKept() {
		t.Fatalf("the whole file is not watched: %v", err)
	}
	defer live.close()
	if err := live.file.Truncate(0); err != nil {
		t.Fatal(err)
	}
	if _, err := live.read(); err == nil || live.isKept() || live.state() != 0 || live.swapState(0, 1) {
		t.Error("the empty file is still in use")
	}
}

func TestDamagedFileIsNotWatched(t *testing.T) {
	for _, c := range []struct {
		used uint64
		size uint32
	}{{0, 320}, {321, 320}, {1 << 63, 320}, {448, 0}, {448, 64}, {448, 250}, {448, 448}} {
		if _, err := openLive(counterFile(t, c.used, c.size)); !errors.Is(err, errDamaged) {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}
