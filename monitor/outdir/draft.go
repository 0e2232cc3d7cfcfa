package outdir

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"gomon/monitor/prof"
)

// draft is a profile's text in a file that no reader looks at yet.
type draft struct {
	file      *os.File
	dir, path string // the path is empty while it has no name, so that a kill leaves nothing
}

// draftFlag is a variable so that tests can do without, as NFS does.
var draftFlag = unix.O_TMPFILE

func newDraft(t Target, p *prof.Profile) (d *draft, err error) {
	d = &draft{dir: t.Dir}
	if d.file, err = os.OpenFile(t.Dir, os.O_WRONLY|draftFlag, 0o666); err != nil {
		err = d.create()
	}
	if err != nil {
		return nil, err
	}
	_ = syscall.Flock(int(d.file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) // so that Sweep spares it
	if _, err = d.file.Write(prof.Marshal(p)); err == nil && t.Durable {
		err = syncFile(d.file)
	} else if err == nil && d.path != "" {
		err = d.send()
	}
	if err != nil {
		d.discard()
		return nil, err
	}
	return d, nil
}

// create opens the draft under a temporary name.
func (d *draft) create() error {
	return d.name(func(path string) (err error) {
		d.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		return err
	})
}

// send closes a copy of the descriptor: only then does NFS send the text, or report a full disk.
func (d *draft) send() error {
	fd, err := unix.FcntlInt(d.file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.Close(fd)
	}
	return os.NewSyscallError("close", err)
}

// name calls create with temporary names until one is free.
func (d *draft) name(create func(path string) error) error {
	for {
		path := filepath.Join(d.dir, fmt.Sprintf(".gomon-%d-%x.tmp", os.Getpid(), time.Now().UnixNano()))
		err := create(path)
		if err == nil {
			d.path = path
		}
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
}

func (d *draft) link(path string) error {
	if d.path != "" {
		return link(d.path, path)
	}
	if err := unix.Linkat(unix.AT_FDCWD, fmt.Sprint("/proc/self/fd/", d.file.Fd()), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW); err != nil {
		return &fs.PathError{Op: "link", Path: path, Err: err}
	}
	return nil
}

// take links the draft to path. If a file is there, resolve decides what to do, under that file's lock.
func (d *draft) take(path string, resolve func(holder *file) (stored bool, err error)) (stored bool, err error) {
	for range 100 { // bounded, as a dangling symlink can be neither linked over nor opened
		if err := d.link(path); !errors.Is(err, fs.ErrExist) {
			return err == nil, err
		}
		resolved := false
		err = withLock(path, func(holder *file) (err error) {
			resolved = true
			stored, err = resolve(holder)
			return err
		})
		switch {
		case resolved:
			return stored, err
		case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EWOULDBLOCK):
			return false, nil
		case !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ESTALE):
			return false, err
		}
	}
	return false, nil
}

func (d *draft) replace(path string) error {
	if d.path == "" {
		if err := d.name(d.link); err != nil {
			return err
		}
	}
	return os.Rename(d.path, path)
}

// update replaces a profile of the same process and phase, unless that has all of p.
func (d *draft) update(path string, p *prof.Profile) error {
	if there := readWhole(path); there != nil && !p.Supersedes(there) {
		return nil
	}
	return d.replace(path)
}

func (d *draft) discard() {
	_ = d.file.Close() // newDraft has seen the text written
	if d.path != "" {
		_ = os.Remove(d.path) // or a later Sweep will
	}
}

// A draft's name has its writer's process id. The second form is that of monagg 1.0.
var draftName = regexp.MustCompile(`^\.gomon-(\d{1,9})-[0-9a-f]+\.tmp$|\.\d+\.prof\.(\d{1,9})\.tmp$`)

// draftLife is longer than any write takes, and than the hosts' clocks differ.
const draftLife = 10 * time.Minute

// Sweep removes from a folder the drafts of writers that were killed.
func Sweep(dir string) { sweep(dir, list(dir)) }

func sweep(dir string, names []string) {
	for _, name := range names {
		if filepath.Ext(name) != ".tmp" {
			continue
		}
		match, path := draftName.FindStringSubmatch(name), filepath.Join(dir, name)
		info, err := os.Lstat(path)
		if match == nil || err != nil || !info.Mode().IsRegular() {
			continue
		}
		pid, _ := strconv.Atoi(cmp.Or(match[1], match[2])) // a few digits
		gone := isLocal(dir) && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
		if (gone || time.Since(info.ModTime()) > draftLife) && !isLocked(path) {
			_ = os.Remove(path) // it may be another user's
		}
	}
}

// isLocal reports whether only this host writes to the folder, so that process ids mean something.
func isLocal(dir string) bool {
	const zfs = 0x2fc12fc1
	var info unix.Statfs_t
	return unix.Statfs(dir, &info) == nil && slices.Contains([]uint32{unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC,
		unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, zfs}, uint32(info.Type))
}

// list returns the names in a folder. What cannot be listed is left alone.
func list(dir string) []string {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close() //nolint:errcheck // only read from
	names, _ := f.Readdirnames(0)
	return names
}
