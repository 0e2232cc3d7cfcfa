package keeper

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"syscall"
)

// folders holds one descriptor for each folder that ranks have named, until the keeper leaves.
type folders struct {
	mu   sync.Mutex
	open []folder
}

type folder struct {
	file *os.File
	info os.FileInfo
}

// share takes over dir, and returns the descriptor that stands for it.
func (f *folders) share(dir *os.File) *os.File {
	info, _ := dir.Stat() // on an error it is the same as no other
	f.mu.Lock()
	defer f.mu.Unlock()
	if i := slices.IndexFunc(f.open, func(known folder) bool { return os.SameFile(known.info, info) }); i >= 0 {
		closeAll(dir)
		return f.open[i].file
	}
	f.open = append(f.open, folder{dir, info})
	return dir
}

// reopenIfRemoved returns dir, or if someone has removed that, the folder that path is in now.
func (f *folders) reopenIfRemoved(path string, dir *os.File) (*os.File, error) {
	if !isRemoved(dir) {
		return dir, nil
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	return f.share(dir), nil
}

// isAt reports whether path leads to an open folder.
func isAt(dir *os.File, path string) bool {
	info, _ := dir.Stat() // on an error it is the same as no other
	other, _ := os.Stat(path)
	return os.SameFile(info, other)
}

func isRemoved(dir *os.File) bool {
	info, err := dir.Stat()
	return err != nil || info.Sys().(*syscall.Stat_t).Nlink == 0
}
