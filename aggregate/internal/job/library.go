package job

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// FindLibrary checks the path that the user gave or, if that is empty, the one
// in ../lib beside this program. It returns the absolute path.
func FindLibrary(path string) (string, error) {
	if path == "" {
		program, err := os.Executable() // on Linux, with links followed
		if err != nil {
			return "", err
		}
		path = filepath.Join(filepath.Dir(program), "..", "lib", "libgomon.so")
	}
	file, err := elf.Open(path)
	if err != nil {
		return "", fmt.Errorf("cannot use %s as the library (%w): name libgomon.so with --library or GOMON_LIBRARY", path, err)
	}
	_ = file.Close() // only read from
	return filepath.Abs(path)
}

// unsafeInPreload is what the loader splits LD_PRELOAD at, or expands. It has no escapes.
const unsafeInPreload = " :$"

// preloadable returns a name for the library that can stand in LD_PRELOAD: its
// own, or a link in the place that other hosts are most likely to share.
func preloadable(library, output string) (path string, cleanup func(), err error) {
	if !strings.ContainsAny(library, unsafeInPreload) {
		return library, func() {}, nil
	}
	cache, _ := os.UserCacheDir() // empty if there is none
	for _, parent := range []string{output, cache, os.TempDir()} {
		if !filepath.IsAbs(parent) || strings.ContainsAny(parent, unsafeInPreload) {
			continue
		}
		if dir, err := os.MkdirTemp(parent, ".gomon-lib"); err == nil {
			if path = filepath.Join(dir, filepath.Base(library)); !strings.ContainsAny(path, unsafeInPreload) && os.Symlink(library, path) == nil {
				return path, func() { os.RemoveAll(dir) }, nil
			}
			os.RemoveAll(dir)
		}
	}
	return "", nil, fmt.Errorf("LD_PRELOAD cannot hold %s, which has a space, colon or $ in it: move the library", library)
}
