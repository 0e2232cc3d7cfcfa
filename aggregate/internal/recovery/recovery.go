package recovery

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gomon/internal/leftover"
	"gomon/monitor/counters"
	"gomon/monitor/outdir"
	"gomon/monitor/prof"
)

// Recovery says where profiles go, and what becomes of the counter files.
type Recovery struct {
	Dir  string // if empty, each profile goes beside its counter file
	Keep bool   // leave the counter files
	// Deposited has the counter files that a spool has received. Other files of site mode are never removed.
	Deposited map[string]bool
	Note      func(format string, args ...any)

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
	if _, err := prof.Read(bytes.NewReader(prof.Marshal(f.Profile)), "its profile"); err != nil {
		return "", fmt.Errorf("%s: damaged counter file: %w", f.Path, err)
	}
	name, err := outdir.Recover(outdir.Target{Dir: dir, Stem: stem(f), Durable: true}, f.Profile, r.Note)
	if err != nil {
		return "", fmt.Errorf("%s stays, as its profile cannot be stored: %w", f.Path, err)
	}
	path := filepath.Join(dir, name)
	if !r.Keep && (r.Deposited[f.Path] || !leftover.IsOfSiteMode(f.Path)) {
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
	if latest, _ := prof.ReadFile(r.newest[dir][p.Rank]); len(latest) == 1 && latest[0].Process() == p.Process() {
		p.LastedUntil(latest[0].Phase.End)
	}
}

func newestByRank(dir string) map[int]string {
	paths, times := map[int]string{}, map[int]int64{}
	entries, _ := os.ReadDir(dir) // the evidence is optional
	for _, entry := range entries {
		if _, rank, ok := prof.SplitName(entry.Name()); ok && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil && info.ModTime().UnixNano() > times[rank] {
				paths[rank], times[rank] = filepath.Join(dir, entry.Name()), info.ModTime().UnixNano()
			}
		}
	}
	return paths
}
