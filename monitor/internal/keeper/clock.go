package keeper

// #include "clock_thread.h"
import "C"

import (
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// startClock returns the file that holds the clock's page, or nil: the ranks
// then use the kernel's coarse clock.
func startClock() *os.File {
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
	started := make(chan *os.File)
	go func() {
		runtime.LockOSThread()
		page := at[C.struct_clock_page](mapping)
		if C.clock_claim(page) != 0 {
			started <- nil
			return
		}
		started <- file
		C.clock_tick(page)
	}()
	return <-started
}
