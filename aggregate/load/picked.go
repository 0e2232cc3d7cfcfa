package load

import (
	"path/filepath"
	"regexp"

	"gomon/aggregate/internal/group"
)

var phaseName = regexp.MustCompile(`(?s)^(.*phase_)(\d+)(-job-[0-9a-f]+)?$`)

// series is the numbered phases of one output prefix in one folder.
type series struct{ dir, stem, tag string }

func seriesOf(prefix string) (s series, number string) {
	dir, name := filepath.Split(prefix)
	if match := phaseName.FindStringSubmatch(name); match != nil {
		return series{filepath.Clean(dir), match[1], match[3]}, match[2]
	}
	return series{}, ""
}

// markPicked finds the phases that were read without others that lie beside them.
// The paths cannot tell: the shell makes a list of both phase_* and phase_[12].*.
// An archive is all there is, and standard input is the user's own choice.
func markPicked(paths, files []string, contents []content) {
	read, dirs := map[series]map[string]bool{}, map[string]bool{}
	for alike := range group.Adjacent(files, prefixOf) {
		if s, number := seriesOf(prefixOf(alike[0])); number != "" {
			if read[s] == nil {
				read[s] = map[string]bool{}
			}
			read[s][number], dirs[s.dir] = true, true
		}
	}
	for _, path := range paths {
		delete(dirs, filepath.Clean(path)) // all of it was read
	}
	picked := map[series]bool{}
	for dir := range dirs {
		beside, _ := profilesIn(dir, func(string) bool { return true }) // without a listing, nothing is known to be left out
		for alike := range group.Adjacent(beside, prefixOf) {
			if s, number := seriesOf(prefixOf(alike[0])); number != "" && !read[s][number] {
				picked[s] = true
			}
		}
	}
	for alike := range group.Adjacent(files, prefixOf) {
		s, _ := seriesOf(prefixOf(alike[0]))
		for _, c := range contents[:len(alike)] {
			for j := range c.profiles {
				c.profiles[j].Picked = picked[s] || c.profiles[j].File == stdinName
			}
		}
		contents = contents[len(alike):]
	}
}
