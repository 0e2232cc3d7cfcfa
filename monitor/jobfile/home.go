package jobfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"runtime"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// DropUmask lets the calling goroutine give files the spool's modes, whatever the user's mask.
// A chmod would cost a folder the bit that hands down the spool's group.
func DropUmask() {
	runtime.LockOSThread() // the thread ends with the goroutine
	if unix.Unshare(unix.CLONE_FS) == nil {
		unix.Umask(0)
	}
}

// home is a user's own folder in a spool, in which nobody else can write.
type home struct {
	*os.File
	mode     uint32 // of its folders
	progress *Progress
}

// openHome takes the folder that has the user's number for a name. If someone
// else has taken that name, it takes one with an ending that nobody can foresee.
func openHome(path string, progress *Progress) (home, error) {
	progress.step()
	spool, err := openSpool(path)
	if err != nil {
		return home{}, err
	}
	defer release(spool)
	h, own := home{mode: 0o700, progress: progress}, strconv.Itoa(os.Geteuid())
	// Only then is the group the site's choice, and not the user's own.
	if info, err := spool.Stat(); err == nil && info.Mode()&fs.ModeSetgid != 0 {
		h.mode = 0o750
	}
	if h.File, err = h.enter(spool, own, true); err == nil {
		return h, nil
	}
	names, _ := namesIn(spool) // without them, parts may lie apart; they still read as one job
	for _, name := range names {
		if strings.HasPrefix(name, own+"-") {
			if h.File, err = h.enter(spool, name, false); err == nil {
				return h, nil
			}
		}
	}
	h.File, err = h.enter(spool, own+"-"+randomName(), true)
	return h, err
}

// enter opens a folder that is the user's own, and closed to other writers.
func (h home) enter(parent *os.File, name string, create bool) (*os.File, error) {
	if h.progress.step(); create {
		_ = unix.Mkdirat(int(parent.Fd()), name, h.mode) // opening it says what is wrong
	}
	dir, err := openFolder(parent, name)
	if err != nil {
		return nil, err
	}
	if info, err := dir.Stat(); err != nil || ownerOf(info) != os.Geteuid() || info.Mode()&0o022 != 0 {
		release(dir)
		return nil, &fs.PathError{Op: "open", Path: dir.Name(), Err: fs.ErrPermission}
	}
	return dir, nil
}

func (h home) open(create bool, names ...string) (*os.File, error) {
	dir, err := h.enter(h.File, names[0], create)
	if err != nil || len(names) == 1 {
		return dir, err
	}
	defer release(dir)
	return home{dir, h.mode, h.progress}.open(create, names[1:]...)
}

// put writes a file under another name and renames it. It does not wait for the disk.
func (h home) put(name string, write func(io.Writer) error, folders ...string) error {
	dir, err := h.open(true, folders...)
	if err != nil {
		return err
	}
	defer release(dir)
	draft, at := "."+randomName()+".tmp", int(dir.Fd())
	file, err := openAt(dir, draft, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, h.mode&0o640)
	if err != nil {
		return err
	}
	if err = errors.Join(write(stepWriter{file, h.progress}), file.Close()); err == nil {
		h.progress.step()
		err = unix.Renameat(at, draft, at, name)
		h.progress.step()
	}
	if err != nil {
		_ = unix.Unlinkat(at, draft, 0) // if it stays, Walk skips it
	}
	return err
}

// The crypto packages would add 32 MB of address space to every process that has the shim.
func randomName() string { return fmt.Sprintf("%016x", rand.Uint64()) }
