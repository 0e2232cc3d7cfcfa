package outdir

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"gomon/monitor/hostfile"
	"gomon/monitor/prof"
)

// Kept is a run below earlier/, as its lowest rank describes it.
type Kept struct {
	prof.Run
	Folder string
}

// EarlierRuns returns the runs below a folder's earlier/, oldest first. It reads headers only.
func EarlierRuns(dir string) (runs []Kept) {
	for _, name := range list(filepath.Join(dir, Earlier)) {
		folder := filepath.Join(dir, Earlier, name)
		for _, run := range runsIn(folder) {
			runs = append(runs, Kept{run, folder})
		}
	}
	slices.SortFunc(runs, func(a, b Kept) int { return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.Folder, b.Folder)) })
	return runs
}

// runsIn finds a run for each process that had the lowest rank. There are several if runs with one id ran at once.
func runsIn(dir string) []prof.Run {
	byRank := map[int][]string{}
	for _, name := range list(dir) {
		e, _ := parseName(name, "") // a host file may hold rank 0
		byRank[e.rank] = append(byRank[e.rank], name)
	}
	var profiles []*prof.Profile
	for _, rank := range slices.Sorted(maps.Keys(byRank)) {
		for _, name := range byRank[rank] {
			found, _ := headersOf(dir, name) // reading the run tells what is wrong
			profiles = append(profiles, found...)
		}
		slices.SortFunc(profiles, func(a, b *prof.Profile) int { return cmp.Compare(a.Rank, b.Rank) })
		if profiles != nil {
			break
		}
	}
	lives := map[prof.Process]prof.Run{}
	for _, p := range profiles {
		if p.Rank == profiles[0].Rank {
			lives[p.Process()] = p.Run
		}
	}
	return slices.Collect(maps.Values(lives))
}

// headersOf returns the profiles in a file, perhaps without counts, or nil unless gomon gave it its name.
func headersOf(dir, name string) ([]*prof.Profile, error) {
	path := filepath.Join(dir, name)
	if hostfile.IsName(name) {
		f, err := hostfile.ReadFile(path)
		if err != nil {
			return nil, err
		}
		return f.Profiles, nil
	}
	e, ok := parseName(name, "")
	if !ok {
		return nil, nil
	}
	f, err := describe(path)
	if err != nil || !e.fits(f) {
		return nil, err
	}
	return []*prof.Profile{f.Profile}, nil
}
