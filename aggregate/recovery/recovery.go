package recovery

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"gomon/aggregate/export"
	"gomon/monitor/counters"
	"gomon/monitor/prof"
)

// Recovery says where profiles go, and what becomes of the counter files.
type Recovery struct {
	Dir  string // if empty, each profile goes beside its counter file
	Keep bool   // leave the counter files
	Note func(format string, args ...any)

	newest map[string]map[int]string // by folder and rank, the profile that changed last
}

// Recover stores the profile of a dead rank, and returns its path.
func (r *Recovery) Recover(f *counters.File) (string, error) {
	dir := cmp.Or(r.Dir, filepath.Dir(f.Path))
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	r.findEnd(f.Profile, dir)
	// The counters are about to go, so make sure that their text reads back.
	text := prof.Marshal(f.Profile)
	if _, err := prof.Read(bytes.NewReader(text), "its profile"); err != nil {
		return "", fmt.Errorf("%s: damaged counter file: %w", f.Path, err)
	}
	path, stored, err := r.claim(filepath.Join(dir, stem(f)), f.Profile)
	if err == nil && !stored {
		err = export.WriteFile(path, func(w io.Writer) error { _, err := w.Write(text); return err })
	}
	if err == nil {
		err = errors.Join(flush(path), flush(dir))
	}
	if err != nil {
		return "", fmt.Errorf("%s stays, as its profile cannot be stored: %w", f.Path, err)
	}
	if !r.Keep {
		if err := os.Remove(f.Path); err != nil && !errors.Is(err, os.ErrNotExist) {
			return path, err
		}
	}
	return path, nil
}

// stem returns the name that the shim would have given the profile, less rank
// and extension. A snapshot already has it, with any tag that sets its job apart.
func stem(f *counters.File) string {
	_, name := filepath.Split(f.Phase.Prefix)
	if own, snapshot, ok := counters.SplitName(filepath.Base(f.Path)); ok && snapshot && strings.HasPrefix(own, name+"-") {
		return own
	}
	if strings.Trim(name, ".") == "" {
		return "output"
	}
	return name
}

// findEnd takes the rank's latest phase as evidence of how long it lived.
func (r *Recovery) findEnd(p *prof.Profile, dir string) {
	if r.newest == nil {
		r.newest = map[string]map[int]string{}
	}
	if r.newest[dir] == nil {
		r.newest[dir] = newestByRank(dir)
	}
	if latest, _ := occupant(r.newest[dir][p.Rank]); latest != nil && latest.Process() == p.Process() {
		p.LastedUntil(latest.Phase.End)
	}
}

func newestByRank(dir string) map[int]string {
	paths, times := map[int]string{}, map[int]int64{}
	entries, _ := os.ReadDir(dir) // the evidence is optional
	for _, entry := range entries {
		if _, rank, ok := prof.SplitName(entry.Name()); ok {
			if info, err := entry.Info(); err == nil && info.ModTime().UnixNano() > times[rank] {
				paths[rank], times[rank] = filepath.Join(dir, entry.Name()), info.ModTime().UnixNano()
			}
		}
	}
	return paths
}

// claim returns the path for p, and whether that holds all of p already. Of two
// runs that want one name the later gets it, as it would have from the shim.
func (r *Recovery) claim(prefix string, p *prof.Profile) (path string, stored bool, err error) {
	path = fmt.Sprintf("%s.%d.prof", prefix, p.Rank)
	holder, err := occupant(path)
	switch {
	case holder == nil:
		return path, false, err
	case sameStretch(holder, p):
		return path, !p.Supersedes(holder), nil
	case holder.Run.Start.After(p.Run.Start):
		aside, earlier, err := asideFor(prefix, p.Rank, p)
		if err == nil && earlier == nil {
			r.Note("%s is of a later run, so this one goes to %s", path, aside)
		}
		return aside, earlier != nil && !p.Supersedes(earlier), err
	}
	aside, earlier, err := asideFor(prefix, p.Rank, holder)
	if err == nil && (earlier == nil || !earlier.Supersedes(holder)) {
		err = os.Rename(path, aside)
	}
	if err == nil {
		r.Note("%s was of an earlier run, which is now in %s", path, aside)
	}
	return path, false, err
}

// asideFor returns a name with a tag that the ranks of p's job share. It is
// free, or holds a profile of the same process and phase, which is returned too.
func asideFor(prefix string, rank int, p *prof.Profile) (string, *prof.Profile, error) {
	hash := fnv.New32a()
	fmt.Fprint(hash, p.Run.Job)
	for tag := hash.Sum32(); ; tag++ {
		path := fmt.Sprintf("%s-job-%08x.%d.prof", prefix, tag, rank)
		if holder, err := occupant(path); holder == nil || sameStretch(holder, p) {
			return path, holder, err
		}
	}
}

func sameStretch(a, b *prof.Profile) bool {
	return a.Version > 0 && a.Process() == b.Process() && a.Phase.Index == b.Phase.Index
}

// occupant returns the profile at path, or nil if the name is free. A file that
// is not one profile of gomon's gives an empty one, which is older than any run.
func occupant(path string) (*prof.Profile, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	if profiles, _ := prof.ReadFile(path); len(profiles) == 1 {
		return profiles[0], nil
	}
	return &prof.Profile{}, nil
}

// flush puts a file, or the names in a folder, on the disk.
func flush(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	if err = file.Sync(); errors.Is(err, syscall.EINVAL) { // some file systems cannot
		err = nil
	}
	return errors.Join(err, file.Close())
}
