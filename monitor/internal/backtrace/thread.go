package backtrace

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"gomon/internal/procfs"
	"gomon/monitor/prof"
)

// thread is a folder in /proc.
type thread struct{ pid, id int }

func threadsOf(pid int) (threads []thread) {
	for _, id := range procfs.Threads(pid) {
		threads = append(threads, thread{pid, id})
	}
	return threads
}

// read returns nothing for a thread that has ended, and for what the keeper may not know.
func (t thread) read(name string) []byte {
	text, _ := os.ReadFile(procfs.ThreadPath(t.pid, t.id, name))
	return text
}

// state is the letter that ps shows.
func (t thread) state() byte { return cmp.Or(procfs.StatOfThread(t.pid, t.id).State, 'X') }

// goesOn is false for a thread that is dying or has gone.
func (t thread) goesOn() bool {
	stat := procfs.StatOfThread(t.pid, t.id)
	return stat.State != 0 && !stat.IsDying()
}

// systemCall is where a thread is that does not run. It is zero if that is unknown.
type systemCall struct {
	number    int // -1 for a thread that is held up outside any
	arguments [6]uint64
	sp, pc    uint64
}

func (t thread) systemCall() (c systemCall) {
	words := strings.Fields(string(t.read("syscall")))
	if len(words) < 3 {
		return c
	}
	values := make([]uint64, len(words))
	for i, word := range words {
		values[i], _ = strconv.ParseUint(word, 0, 64) // only the number can be negative
	}
	c.number, _ = strconv.Atoi(words[0])
	copy(c.arguments[:], values[1:len(values)-2])
	c.sp, c.pc = values[len(values)-2], values[len(values)-1]
	return c
}

var (
	lockCalls = []int{unix.SYS_FUTEX, unix.SYS_FLOCK, unix.SYS_FCNTL, unix.SYS_SEMOP, unix.SYS_SEMTIMEDOP}
	ioCalls   = []int{unix.SYS_READ, unix.SYS_WRITE, unix.SYS_READV, unix.SYS_WRITEV, unix.SYS_PREAD64, unix.SYS_PWRITE64, unix.SYS_PREADV,
		unix.SYS_PWRITEV, unix.SYS_OPENAT, unix.SYS_CLOSE, unix.SYS_FSYNC, unix.SYS_FDATASYNC, unix.SYS_RECVFROM, unix.SYS_SENDTO,
		unix.SYS_RECVMSG, unix.SYS_SENDMSG, unix.SYS_CONNECT, unix.SYS_IO_GETEVENTS}
)

// activity is empty for a thread that has ended.
func (t thread) activity(c systemCall) prof.Activity {
	state, isKnown := t.state(), c.pc != 0
	switch {
	case state == 'T' || state == 't':
		return prof.IsHalted
	case state == 'X' || state == 'Z':
		return ""
	case state == 'R' && !isKnown:
		return prof.Runs
	case isKnown && slices.Contains(lockCalls, c.number), !isKnown && bytes.Contains(t.read("wchan"), []byte("futex")):
		return prof.OnLock
	case state == 'D', isKnown && slices.Contains(ioCalls, c.number):
		return prof.InIO
	}
	return prof.Sleeps
}

// isParked reports whether a thread sleeps with no time limit, on a word that only its own process can reach.
func (t thread) isParked() bool {
	const wait, lockWithPriority, waitOnBits, private, realTime = 0, 6, 9, 128, 256
	c := t.systemCall()
	address, operation, timeLimit := c.arguments[0], uint32(c.arguments[1]), c.arguments[3]
	return c.pc != 0 && c.number == unix.SYS_FUTEX && timeLimit == 0 &&
		slices.Contains([]uint32{wait, lockWithPriority, waitOnBits}, operation&^(private|realTime)) &&
		(operation&private != 0 || t.isPrivate(address))
}

// isPrivate is for pthread_join, which does not tell the kernel so.
func (t thread) isPrivate(address uint64) bool {
	for line := range bytes.Lines(t.read("maps")) {
		var start, end uint64
		var permissions string
		if _, err := fmt.Sscanf(string(line), "%x-%x %s", &start, &end, &permissions); err == nil && start <= address && address < end {
			return strings.HasSuffix(permissions, "p")
		}
	}
	return false
}

// expectsSignals reports whether the process handles a signal by which programs are told to act. The handler could wake a parked thread.
// Libraries handle the other signals themselves: those of faults, those that end a job, and in MPICH, SIGUSR1.
func (t thread) expectsSignals() bool {
	const (
		timers   = 1<<(unix.SIGALRM-1) | 1<<(unix.SIGVTALRM-1) | 1<<(unix.SIGPROF-1)
		events   = 1<<(unix.SIGCHLD-1) | 1<<(unix.SIGIO-1) | 1<<(unix.SIGURG-1) | 1<<(unix.SIGUSR2-1)
		realTime = 1<<64 - 1<<33 // glibc keeps signals 32 and 33 for itself
		wakers   = timers | events | realTime
	)
	_, rest, _ := bytes.Cut(t.read("status"), []byte("\nSigCgt:"))
	var caught uint64
	_, err := fmt.Sscanf(string(rest), "%x", &caught)
	return err != nil || caught&wakers != 0
}

// areParked reports whether all threads but some are parked at one moment. One could wake another while
// they are looked at in turn, so none may have been on a core meanwhile.
func areParked(pid int, but []int) bool {
	schedules := func() (threads []thread, schedule []string) {
		threads = slices.DeleteFunc(threadsOf(pid), func(t thread) bool { return slices.Contains(but, t.id) })
		for _, t := range threads {
			schedule = append(schedule, fmt.Sprint(t.id, string(t.read("schedstat"))))
		}
		return threads, schedule
	}
	threads, before := schedules()
	if slices.ContainsFunc(threads, func(t thread) bool { return !t.isParked() }) {
		return false
	}
	if len(threads) > 0 && threads[0].expectsSignals() {
		return false
	}
	_, after := schedules()
	return slices.Equal(before, after) && len(threadsOf(pid)) > 0
}
