package load

import (
	"path/filepath"
	"slices"
	"strings"

	"gomon/monitor/hostfile"
)

// When a rank ends, its profile is written and then its counter file removed.
// That is just when a script starts to read them.

// maxListings limits how often a folder is listed again, since jobs may keep ending in it.
const maxListings = 8

// catchUp lists the paths again and reads what is new, until no counter file goes
// in between. It looks once in any case: a listing can miss both of a rank's files.
func (l Loader) catchUp(paths, files []string, contents []content, shared *pool) ([]string, []content) {
	l.Progress = nil
	for range maxListings {
		listed, err := Files(paths)
		if err != nil {
			break // what was read stands
		}
		if slices.Equal(listed, files) && !slices.ContainsFunc(contents, func(c content) bool { return c.gone }) {
			break
		}
		position, ended := make(map[string]int, len(files)), map[int]bool{}
		for i, file := range files {
			position[file] = i
			if _, rank, ok := splitName(file); ok && contents[i].gone {
				ended[rank] = true
				contents[i] = content{}
			}
		}
		// What was read under an ended rank's name may have been of the run before.
		fresh := slices.DeleteFunc(listed, func(file string) bool {
			_, known := position[file]
			_, rank, ok := splitName(file)
			return known && (!ok || !ended[rank])
		})
		again := false
		for i, c := range l.read(fresh, shared) {
			if at, known := position[fresh[i]]; known {
				contents[at] = c
			} else {
				files, contents = append(files, fresh[i]), append(contents, c)
			}
			again = again || c.gone
		}
		if !again {
			break
		}
	}
	return files, contents
}

// successors returns the files beside a counter file or host file that can have taken its place.
func successors(file string) []string {
	dir, name := filepath.Split(file)
	prefix, rank, ok := splitName(name)
	host, isHost := hostfile.ParseName(name)
	if isHost {
		prefix = host.Stem
	} else if !ok || !isCounters(name) {
		return nil
	}
	found, _ := profilesIn(filepath.Clean(dir), func(other string) bool { // the caller reports that the file is gone
		p, r, ok := splitName(other)
		return ok && (isHost || r == rank) && (p == prefix || strings.HasPrefix(p, prefix+"-job-"))
	})
	return found
}
