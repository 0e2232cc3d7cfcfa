package aggregate

import (
	"slices"
	"strings"
)

// StoredMark starts a path that names a run in the history.
const StoredMark = "@"

// Profiles returns all that is at paths, not yet sorted into runs.
func (l Loader) Profiles(paths []string) ([]Profile, error) {
	var profiles []Profile
	var onDisk []string
	shared := l.newPool()
	for i, path := range paths {
		name, stored := strings.CutPrefix(path, StoredMark)
		if !stored || l.Stored == nil {
			onDisk = append(onDisk, path)
		} else if !slices.Contains(paths[:i], path) {
			if err := l.Stored(name, func(p Profile) {
				shared.intern(p.Profile)
				profiles = append(profiles, p)
			}); err != nil {
				return nil, err
			}
		}
	}
	if profiles != nil && onDisk == nil {
		return profiles, nil
	}
	read, err := l.readPaths(onDisk)
	return append(read, profiles...), err
}
