//go:build mpi

// Package mpi is the little of MPI that the Go side of a workload needs: start,
// end, and gomon's phases. Like all code that includes mpi.h it has the build
// tag "mpi", and is compiled with CC set to an MPI compiler wrapper.
//
// Only the main goroutine may call MPI. An MPI call that fails ends the job, as
// it does by default in C.
package mpi

/*
#include <mpi.h>
#include <stdint.h>
#include <stdlib.h>

// Handles are macros that cgo cannot always follow.
static MPI_Comm world(void) { return MPI_COMM_WORLD; }
static uintptr_t world_handle(void) { return (uintptr_t)MPI_COMM_WORLD; }
*/
import "C"

import (
	"bytes"
	"os"
	"runtime"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// MPI must be called from the thread that initialised it.
func init() { runtime.LockOSThread() }

// Init initialises MPI, and returns MPI_COMM_WORLD.
func Init() World {
	// With a processor to spare, the runtime would keep polling; see settle.h.
	runtime.GOMAXPROCS(1)
	C.MPI_Init(nil, nil)
	return wholeWorld()
}

func wholeWorld() World { return worldOf(C.world_handle()) }

// Finalize ends MPI; all ranks must call it.
func Finalize() { C.MPI_Finalize() }

// Exit ends the process as C does. MPICH 5 signs off in an exit handler, which
// os.Exit skips; its launcher would then kill the other ranks.
func Exit(status int) { C.exit(C.int(status)) }

// Abort ends every rank of the job. Hydra drops what it has not read by then, so
// the launcher first gets up to two seconds to take the reason from standard error.
func Abort(status int) {
	for range 200 {
		if unread, err := unix.IoctlGetInt(unix.Stderr, unix.TIOCINQ); err != nil || unread == 0 {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	C.MPI_Abort(C.world(), C.int(status))
}

// Buffer returns memory for messages. It is filled because untouched memory is one
// shared page of zeros, which stays in the cache and so flatters the bandwidth.
func Buffer(size int) unsafe.Pointer {
	return unsafe.Pointer(&bytes.Repeat([]byte{0xa5}, max(1, size))[0])
}

// Launched reports, without starting MPI, whether a launcher ran this process.
func Launched() bool {
	return slices.ContainsFunc([]string{"PMIX_RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK"},
		func(name string) bool { return os.Getenv(name) != "" })
}
