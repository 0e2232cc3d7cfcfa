package counters

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Folders returns the existing folders of this host in which a job that writes
// its profiles into output may keep its counters. It mirrors
// monitor/internal/output/live.c.
func Folders(output string) []string {
	var folders []string
	var seen []os.FileInfo
	add := func(path string, info os.FileInfo) {
		if info.IsDir() && !slices.ContainsFunc(seen, func(other os.FileInfo) bool { return os.SameFile(info, other) }) {
			folders, seen = append(folders, path), append(seen, info)
		}
	}
	for _, path := range []string{output, os.Getenv("GOMON_LIVE_DIR")} {
		if info, err := os.Stat(path); err == nil {
			add(path, info)
		}
	}
	for _, parent := range []string{"/tmp", "/dev/shm"} {
		// Anyone can write to the parent, so the folder must prove to be the user's own.
		path := fmt.Sprintf("%s/gomon-%d", parent, os.Geteuid())
		if info, err := os.Lstat(path); err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() {
			add(path, info)
		}
	}
	return folders
}

// List returns the counter files in a folder. Any other path stands for itself.
func List(path string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	entries, err := os.ReadDir(path)
	var files []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), Extension) && !entry.IsDir() {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files, err
}

// ReadAll reads the counter files at paths, each a folder or a file. It goes on
// past those that it cannot read, and leaves out empty ones and those of
// ranks that finish meanwhile.
func ReadAll(paths []string) (files []*File, errs []error) {
	seen := map[string]bool{}
	for _, path := range paths {
		names, err := List(path)
		if err != nil {
			errs = append(errs, err)
		}
		for _, name := range names {
			if seen[filepath.Clean(name)] {
				continue
			}
			seen[filepath.Clean(name)] = true
			if f, err := ReadFile(name); err == nil {
				files = append(files, f)
			} else if !errors.Is(err, os.ErrNotExist) && !errors.Is(err, ErrEmpty) {
				errs = append(errs, err)
			}
		}
	}
	return files, errs
}
