package job

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// together is how far apart the processes of a job may notice one signal.
const together = 500 * time.Millisecond

// relay passes on the signals that only this process got. Slurm, timeout and a
// terminal signal the command too, and launchers take a second signal as an order
// to quit without cleaning up. A signal does not tell who else got it, so the relay
// keeps an idle child, the witness: a signal that ends it has reached the command too.
type relay struct {
	signals   chan os.Signal
	witnessed sync.Map // when each signal last ended a witness
	dismiss   context.CancelFunc
	watching  sync.WaitGroup
}

func newRelay() *relay {
	ctx, cancel := context.WithCancel(context.Background())
	r := &relay{signals: make(chan os.Signal, 8), dismiss: cancel}
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGALRM} {
		if !signal.Ignored(s) { // as under nohup, which the command must inherit
			signal.Notify(r.signals, s)
		}
	}
	r.watching.Go(func() { r.watch(ctx) })
	return r
}

func (r *relay) stop() {
	signal.Stop(r.signals)
	close(r.signals)
	r.dismiss()
	r.watching.Wait()
}

// watch keeps a witness alive. Without one, every signal is passed on.
func (r *relay) watch(ctx context.Context) {
	for {
		witness := exec.CommandContext(ctx, "/bin/sh", "-c", "trap 'exit 131' QUIT; read line") // QUIT would dump core
		witness.Env = []string{}
		if _, err := witness.StdinPipe(); err != nil { // it ends with this process
			return
		}
		_ = witness.Run() // ProcessState tells how it ended
		if witness.ProcessState == nil || shellStatus(witness.ProcessState) <= 128 {
			return
		}
		r.witnessed.Store(syscall.Signal(shellStatus(witness.ProcessState)-128), time.Now())
	}
}

func (r *relay) passTo(command *os.Process) {
	for s := range r.signals {
		if fromKeyboard(s) {
			continue
		}
		since := time.Now().Add(-together)
		time.AfterFunc(together, func() {
			when, witnessed := r.witnessed.Load(s)
			group, _ := syscall.Getpgid(command.Pid) // the command may have left this one
			if !witnessed || when.(time.Time).Before(since) || group != syscall.Getpgrp() {
				_ = command.Signal(s) // it may just have ended
			}
		})
	}
}

// fromKeyboard reports whether the terminal will have sent s to the command too.
func fromKeyboard(s os.Signal) bool {
	if s != syscall.SIGINT && s != syscall.SIGQUIT {
		return false
	}
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close() //nolint:errcheck // only asked
	foreground, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground == syscall.Getpgrp()
}
