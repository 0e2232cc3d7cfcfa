package jobfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// Users can put anything in a spool, and change it at any time. So all below it is
// opened one name at a time, never through a link, and never waiting for a pipe.

func openAt(dir *os.File, name string, flags int, mode uint32) (*os.File, error) {
	path := filepath.Join(dir.Name(), name)
	fd, err := unix.Openat(int(dir.Fd()), name, flags|unix.O_NOFOLLOW|unix.O_NONBLOCK|unix.O_CLOEXEC, mode)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}

func openFolder(dir *os.File, name string) (*os.File, error) {
	return openAt(dir, name, unix.O_DIRECTORY, 0)
}

// openSpool follows links: the path of the spool itself is the site's.
func openSpool(path string) (*os.File, error) { return os.OpenFile(path, unix.O_DIRECTORY, 0) }

// openRecord opens a regular file of the given owner, at a path below the spool.
func openRecord(spool, path string, uid int) (*os.File, error) {
	file, err := openSpool(spool)
	for names := strings.Split(path, "/"); len(names) > 0 && err == nil; names = names[1:] {
		dir, flags := file, unix.O_DIRECTORY
		if len(names) == 1 {
			flags = 0
		}
		file, err = openAt(dir, names[0], flags, 0)
		release(dir)
	}
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || ownerOf(info) != uid {
		release(file)
		return nil, &fs.PathError{Op: "open", Path: file.Name(), Err: errors.New("something else has taken its place")}
	}
	return file, nil
}

func ownerOf(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

func namesIn(dir *os.File) ([]string, error) {
	names, err := dir.Readdirnames(0)
	slices.Sort(names)
	return names, err
}

// release closes what was only read.
func release(file *os.File) { _ = file.Close() }
