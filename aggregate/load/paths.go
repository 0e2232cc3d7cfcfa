package load

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"gomon/aggregate/internal/unpack"
	"gomon/monitor/counters"
	"gomon/monitor/hostfile"
	"gomon/monitor/jobfile"
	"gomon/monitor/prof"
)

const (
	extension = ".prof"
	stdinPath = "-"
	stdinName = "standard input"
)

// Files returns the files that paths stand for, each once.
func Files(paths []string) ([]string, error) {
	if len(paths) == 1 {
		return filesAt(paths[0])
	}
	var files []string
	seen := map[string]bool{}
	here, _ := os.Getwd() // without it, a file named in two ways still counts once, with a warning
	for _, path := range paths {
		found, err := filesAt(path)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			key := file
			if !filepath.IsAbs(file) {
				key = filepath.Join(here, file)
			}
			if key = filepath.Clean(key); !seen[key] {
				seen[key] = true
				files = append(files, file)
			}
		}
	}
	return files, nil
}

// filesAt takes path as a file, a folder or a prefix, in that order.
func filesAt(path string) ([]string, error) {
	if path == stdinPath {
		return []string{path}, nil
	}
	info, err := os.Stat(path)
	switch {
	case err == nil && !info.IsDir():
		return []string{path}, nil
	case err == nil:
		files, err := profilesIn(path, func(string) bool { return true })
		if err == nil && len(files) == 0 {
			err = fmt.Errorf("%s: the folder has no %s files", path, extension)
		}
		return files, err
	case !errors.Is(err, os.ErrNotExist):
		return nil, err
	}
	if files := successors(path); len(files) > 0 { // a shell glob caught it just before it went
		return files, nil
	}
	dir, prefix := filepath.Split(path)
	for _, matches := range []func(name, prefix string) bool{hasWholePrefix, startsWith} {
		files, err := profilesIn(filepath.Clean(dir), func(name string) bool { return prefix != "" && matches(name, prefix) })
		if len(files) > 0 || err != nil && !errors.Is(err, os.ErrNotExist) {
			return files, err
		}
	}
	return nil, fmt.Errorf("%s: no such file, folder or prefix of %s files", path, extension)
}

// prefixOf returns the prefix of a rank's file, or of a file that joins those of
// all ranks, which has no rank in its name.
func prefixOf(file string) string {
	if prefix, _, ok := splitName(file); ok {
		return prefix
	}
	return strings.TrimSuffix(unpack.TrimCompression(file), extension)
}

// splitName takes apart the name of a rank's profile or counter file, compressed or not.
func splitName(file string) (prefix string, rank int, ok bool) {
	if file = unpack.TrimCompression(file); isCounters(file) {
		file = counters.ProfileName(file)
	}
	return prof.SplitName(file)
}

func hasWholePrefix(name, prefix string) bool {
	if host, ok := hostfile.ParseName(name); ok {
		return host.Stem == prefix
	}
	whole, _, ok := splitName(name)
	return ok && whole == prefix
}

// startsWith never cuts a number in two: phase_1 is no prefix of phase_10.
func startsWith(name, prefix string) bool {
	rest, ok := strings.CutPrefix(name, prefix)
	return ok && (rest == "" || !isDigit(rest[0]) || !isDigit(prefix[len(prefix)-1]))
}

func isCounters(file string) bool { return strings.HasSuffix(file, counters.Extension) }

func isProfileName(name string) bool {
	name = unpack.TrimCompression(name)
	return strings.HasSuffix(name, extension) || isCounters(name) || hostfile.IsName(name) || strings.HasSuffix(name, jobfile.Extension)
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// HasProfiles reports whether a Loader finds files to read in a folder.
func HasProfiles(dir string) bool {
	files, _ := profilesIn(dir, func(string) bool { return true }) // what cannot be listed has none
	return len(files) > 0
}

// profilesIn returns the paths in the order of their names.
func profilesIn(dir string, wanted func(name string) bool) ([]string, error) {
	folder, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer folder.Close() //nolint:errcheck // only read from
	entries, err := folder.ReadDir(-1)
	files, prefix := make([]string, 0, len(entries)), strings.TrimSuffix(filepath.Join(dir, "x"), "x")
	for _, entry := range entries {
		if name := entry.Name(); isProfileName(name) && !strings.HasPrefix(name, "._") && !entry.IsDir() && wanted(name) {
			files = append(files, prefix+name)
		}
	}
	slices.Sort(files) // far quicker than os.ReadDir's sort of the entries
	return files, err
}
