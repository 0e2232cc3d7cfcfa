package keeper

// #include "clock_thread.h"
import "C"

import (
	"os"
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// startClock returns the file that holds the clock's page, or nil: the ranks then clock every call.
func (k *keeper) startClock() *os.File {
	fd, err := unix.MemfdCreate("gomon-clock", unix.MFD_CLOEXEC)
	if err != nil {
		return nil
	}
	file := os.NewFile(uintptr(fd), "clock")
	if file.Truncate(C.sizeof_struct_clock_page) != nil {
		return nil
	}
	mapping, err := unix.Mmap(fd, 0, C.sizeof_struct_clock_page, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return nil
	}
	page, claimed := at[C.struct_clock_page](mapping), make(chan bool)
	go func() {
		runtime.LockOSThread()
		ok := C.clock_claim(page) == 0
		if claimed <- ok; ok {
			C.clock_run(page)
		}
	}()
	if !<-claimed {
		return nil
	}
	k.suspension.start(signedWord(&page.look_due), k.allRanks)
	return file
}

// uptime reads the monotonic clock, as the ranks do.
func uptime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_MONOTONIC, &now) // every system has this clock
	return time.Duration(now.Nano())
}
