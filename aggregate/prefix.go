package aggregate

import (
	"fmt"
	"slices"
	"strings"

	"gomon/monitor/prof"
)

// Complete returns the one id that starts with key. A key that is an id itself,
// or starts none, comes back as it is.
func Complete(key string, ids []string) (string, error) {
	if key == "" || slices.Contains(ids, key) {
		return key, nil
	}
	found := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !strings.HasPrefix(id, key) })
	slices.Sort(found)
	const shown = 16
	switch found = slices.Compact(found); {
	case len(found) == 0:
		return key, nil
	case len(found) == 1:
		return found[0], nil
	case len(found) > shown:
		found = append(found[:shown], fmt.Sprintf("and %d more", len(found)-shown))
	}
	return "", fmt.Errorf("%q is ambiguous: it starts %s", key, strings.Join(found, ", "))
}

// CompleteComm does so for the id of a communicator in any of the runs, unless key is the name of one.
func CompleteComm(key string, runs ...*Run) (string, error) {
	var ids []string
	seen := map[prof.CommID]bool{}
	for _, run := range runs {
		for _, phase := range run.All() {
			for _, p := range phase.Profiles {
				for _, c := range p.Comms {
					if c.Name == key {
						return key, nil
					}
					if !seen[c.ID] {
						seen[c.ID], ids = true, append(ids, c.ID.String())
					}
				}
			}
		}
	}
	id, err := Complete(strings.ToLower(key), ids)
	if err != nil {
		return "", fmt.Errorf("the communicator %w", err)
	}
	if !slices.Contains(ids, id) {
		return key, nil
	}
	return id, nil
}
