package keeper

/*
#cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE -fvisibility=hidden -Wall -Wextra -Werror=implicit-function-declaration
#cgo CFLAGS: -I${SRCDIR}/../base -I${SRCDIR}/../store -I${SRCDIR}/../output
*/
import "C"

import (
	"errors"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"gomon/internal/outdir"
	_ "gomon/monitor/internal/base" // for the C
)

// maxWriters bounds the threads and the memory that a burst of flushes takes.
const maxWriters = 16

type keeper struct {
	writer  outdir.Writer
	clock   func() *os.File // starts it when first asked
	writers chan struct{}   // holds a token for each profile that is being made

	mu    sync.Mutex
	ranks map[process]*rank
	tasks int           // connections and ranks
	idle  chan struct{} // closed once there have been tasks, and none is left
}

//export gomonKeep
func gomonKeep() {
	k := &keeper{clock: sync.OnceValue(startClock), writers: make(chan struct{}, maxWriters), ranks: map[process]*rank{}, idle: make(chan struct{})}
	go k.accept(os.Stdin)
	go k.watch()
	<-k.idle
}

// begin counts a task, unless the keeper is leaving. A rank that it turns away starts another.
func (k *keeper) begin() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.tasks < 0 {
		return false
	}
	k.tasks++
	return true
}

func (k *keeper) end() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.tasks--; k.tasks == 0 {
		k.tasks = -1
		close(k.idle)
	}
}

func (k *keeper) accept(listener *os.File) {
	raw, err := listener.SyscallConn()
	if err == nil {
		_ = raw.Read(func(listener uintptr) bool { // it returns only if the socket is broken
			for {
				fd, _, err := unix.Accept4(int(listener), unix.SOCK_NONBLOCK|unix.SOCK_CLOEXEC)
				if err == nil {
					k.admit(fd)
				} else if !errors.Is(err, unix.EINTR) && !errors.Is(err, unix.ECONNABORTED) {
					return !errors.Is(err, unix.EAGAIN)
				}
			}
		})
	}
	os.Exit(1)
}

// admit serves the keeper's own user only.
func (k *keeper) admit(fd int) {
	conn := os.NewFile(uintptr(fd), "rank")
	peer, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	if err != nil || int(peer.Uid) != os.Geteuid() {
		_ = conn.Close() // nothing was written
		return
	}
	if !k.begin() {
		select {} // until the process has gone: a rank turned away sooner would only come back to it
	}
	go func() {
		defer k.end()
		defer conn.Close() //nolint:errcheck // the rank notices a lost reply
		k.serve(conn, int(peer.Pid))
	}()
}

// writing waits for a turn to make a profile, and returns the function that ends it.
func (k *keeper) writing() func() {
	k.writers <- struct{}{}
	return func() { <-k.writers }
}
