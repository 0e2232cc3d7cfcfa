// Ring passes messages from several goroutines. MPI_Finalize then starts the
// shim's Go runtime beside this program's, which must keep its signals.
package main

/*
#include <mpi.h>
#include <stdlib.h>

static int start(void) {
    int provided;
    MPI_Init_thread(0, 0, MPI_THREAD_SERIALIZED, &provided);
    return provided >= MPI_THREAD_SERIALIZED;
}

static void exchange(void *buffer, int bytes) {
    int rank;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Sendrecv_replace(buffer, bytes, MPI_BYTE, !rank, 0, !rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}
*/
import "C"

import (
	"os"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
	"unsafe"
)

func main() {
	runtime.LockOSThread()
	if C.start() == 0 {
		panic("MPI does not allow threads")
	}
	go func() {
		for { // only a signal can stop this for a collection
		}
	}()
	var group sync.WaitGroup
	var turn sync.Mutex
	for range 4 {
		group.Go(func() {
			turn.Lock()
			defer turn.Unlock()
			for range 5 {
				C.exchange(unsafe.Pointer(new([10]byte)), 10)
			}
		})
	}
	group.Wait()
	C.MPI_Finalize()

	runtime.GC()
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGUSR2)
	_ = syscall.Kill(os.Getpid(), syscall.SIGUSR2)
	<-signals
	defer func() {
		_ = recover().(runtime.Error)
		C.exit(0) // MPICH 5 signs off in an exit handler, which Go's own exit skips
	}()
	*(*int)(nil) = 0
}
