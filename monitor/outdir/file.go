package outdir

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"gomon/monitor/counters"
	"gomon/monitor/prof"
)

// file is a file in the folder. Its profile may lack the counts, and has version
// 0 if the file is not gomon's.
type file struct {
	*prof.Profile
	path    string
	changed time.Time
	live    bool // counters whose rank still runs
}

// maxHeader is well above the first three lines of any profile.
const maxHeader = 256 << 10

func describe(path string) (*file, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	f := &file{Profile: &prof.Profile{}, path: path, changed: info.ModTime()}
	switch {
	case info.IsDir():
		return nil, &fs.PathError{Op: "write", Path: path, Err: syscall.EISDIR}
	case !info.Mode().IsRegular():
	case strings.HasSuffix(path, counters.Extension):
		if c, err := counters.ReadFile(path); err == nil {
			f.Profile, f.live = c.Profile, c.Live
		}
	default:
		err = f.readHeader()
	}
	return f, err
}

func (f *file) readHeader() error {
	in, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer in.Close() //nolint:errcheck // only read from
	var header []byte
	lines := bufio.NewReader(io.LimitReader(in, maxHeader))
	for range 3 {
		line, err := lines.ReadBytes('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		header = append(header, line...)
	}
	var version, rank int
	if n, _ := fmt.Sscanf(string(header), "# gomon %d rank %d", &version, &rank); n == 2 {
		header = fmt.Appendf(header, "#:end\t%d\trecords=2\n", rank)
		if profiles, _ := prof.Read(bytes.NewReader(header), f.path); len(profiles) == 1 {
			f.Profile = profiles[0]
		}
	}
	return nil
}

// readWhole returns the one profile at path with its counts, or nil.
func readWhole(path string) *prof.Profile {
	if profiles, _ := prof.ReadFile(path); len(profiles) == 1 {
		return profiles[0]
	}
	return nil
}

func sameProcess(a, b *prof.Profile) bool { return a.Version > 0 && a.Process() == b.Process() }

func samePhase(a, b *prof.Profile) bool { return sameProcess(a, b) && a.Phase.Index == b.Phase.Index }

// isLocked reports whether the file's writer lives, by [counters.IsLive]. It does not
// probe a file that is still blank, as that could keep a starting rank from taking the lock.
func isLocked(path string) bool {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer f.Close() //nolint:errcheck // only asked
	var first [1]byte
	if _, _ = f.Read(first[:]); first[0] == 0 {
		return false
	}
	live, _ := counters.IsLive(f, 0)
	return live
}

// lockTimeout bounds the wait for a writer that was stopped while it held a lock.
const lockTimeout = 2 * time.Second

// withLock calls act while no other writer can take the name from the file at path.
// It fails with fs.ErrNotExist if that file went meanwhile, and with EWOULDBLOCK
// if another keeps the lock. Where there are no locks it goes on without.
func withLock(path string, act func(*file) error) error {
	// NFS locks only what is open for writing. A lock on a counter file would make its rank look alive.
	if lock, err := os.OpenFile(path, os.O_RDWR|syscall.O_NONBLOCK, 0); err == nil {
		defer lock.Close() //nolint:errcheck // not written to
		for end := time.Now().Add(lockTimeout); !strings.HasSuffix(path, counters.Extension); time.Sleep(time.Millisecond) {
			if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); !errors.Is(err, syscall.EWOULDBLOCK) {
				break
			} else if time.Now().After(end) {
				return &fs.PathError{Op: "lock", Path: path, Err: err}
			}
		}
		locked, _ := lock.Stat() // on an error it is not the same
		if named, _ := os.Stat(path); !os.SameFile(locked, named) {
			return fs.ErrNotExist
		}
	} else if errors.Is(err, fs.ErrNotExist) {
		return err
	}
	f, err := describe(path)
	if err != nil {
		return err
	}
	return act(f)
}

// link gives a file a name that must be free. Where there are no hard links the
// file loses its old one.
func link(from, to string) error {
	err := os.Link(from, to)
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	return moveToFree(from, to)
}

func moveToFree(from, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return &fs.PathError{Op: "rename", Path: to, Err: syscall.EEXIST}
	}
	return os.Rename(from, to)
}
