package keeper

import (
	"encoding/binary"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestGlanceSeesOnlyRecentProgress(t *testing.T) {
	file := counterFile(t, 320, 256)
	put := func(offset int64, value any) {
		data, err := binary.Append(nil, binary.NativeEndian, value)
		if err == nil {
			_, err = file.WriteAt(data, offset)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	var now unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_MONOTONIC, &now); err != nil {
		t.Fatal(err)
	}
	var g glance
	if put(64+24, now.Nano()); g.seesProgress(file.Name(), time.Hour) {
		t.Error("a rank without a thread makes progress")
	}
	put(64, uint32(12)) // the record becomes a thread's
	for ago, want := range map[time.Duration]bool{0: true, 2 * time.Hour: false, -2 * time.Hour: false} {
		if put(64+24, now.Nano()-int64(ago)); g.seesProgress(file.Name(), time.Hour) != want {
			t.Errorf("progress %v ago is not taken as %v", ago, want)
		}
	}
}
