package keeper

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

// counterFile makes one with a single record of type 8, the open phase, whose rank counts on a keeper.
func counterFile(t *testing.T, used uint64, recordSize uint32) *os.File {
	t.Helper()
	data := make([]byte, 64+256)
	binary.NativeEndian.PutUint64(data[40:], used)
	binary.NativeEndian.PutUint32(data[64:], 8)
	binary.NativeEndian.PutUint32(data[68:], recordSize)
	binary.NativeEndian.PutUint64(data[88:], 1)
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
	live, err := openLive(counterFile(t, 320, 256))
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
	}{{0, 256}, {321, 256}, {1 << 63, 256}, {320, 0}, {320, 64}, {320, 250}, {320, 320}} {
		if _, err := openLive(counterFile(t, c.used, c.size)); !errors.Is(err, errDamaged) {
			t.Errorf("%+v gives %v", c, err)
		}
	}
}
