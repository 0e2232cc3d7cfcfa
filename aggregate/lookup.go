package aggregate

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"gomon/aggregate/internal/group"
	"gomon/aggregate/internal/units"
	"gomon/monitor/prof"
)

// Phase finds a phase by number, name or prefix. "all" is Total, and a range such
// as "3-7" is the sum of those phases.
func (r *Run) Phase(key string) (*Phase, error) {
	if key == "all" {
		return r.Total(), nil
	}
	number, err := strconv.Atoi(key)
	var found []*Phase
	for _, p := range r.All() {
		if err == nil && p.Index == number || err != nil && slices.Contains([]string{p.Name, p.Prefix, filepath.Base(p.Prefix)}, key) {
			found = append(found, p)
		}
	}
	switch len(found) {
	case 0:
		if inRange := r.phasesIn(key); inRange != nil {
			return Sum(inRange), nil
		}
		return nil, fmt.Errorf("the run has no phase %q; it has %s", key, r.contents())
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("%q fits several phases: %s; choose by number or prefix", key, titles(found))
}

// contents lists the phases; many, by their numbers only.
func (r *Run) contents() string {
	if len(r.All()) <= 4 {
		return titles(r.All())
	}
	numbers := group.Map(r.Phases, func(p *Phase) int { return p.Index })
	return "phases " + units.List(prof.GroupOf(slices.Compact(numbers)...))
}

// phasesIn returns the phases in a range, if the run has both its ends.
func (r *Run) phasesIn(span string) []*Phase {
	from, to, _ := strings.Cut(span, "-")
	first, errFirst := strconv.Atoi(from)
	last, errLast := strconv.Atoi(to)
	found := slices.DeleteFunc(slices.Clone(r.Phases), func(p *Phase) bool { return p.Index < first || p.Index > last })
	if errFirst != nil || errLast != nil || len(found) == 0 || found[0].Index != first || found[len(found)-1].Index != last {
		return nil
	}
	return found
}

func titles(phases []*Phase) string { return units.Abridge(group.Map(phases, (*Phase).Title)) }

// Comms finds the communicators with the given id or name.
func (r *Run) Comms(key string) ([]prof.CommID, error) {
	if r.Origin != Gomon {
		return nil, errors.New("the files of Open MPI's monitor do not tell the pairs of each communicator")
	}
	var ids []prof.CommID
	var others []string
	seen := map[prof.CommID]bool{}
	for p := range r.Profiles() {
		for _, c := range p.Comms {
			if c.Name == key || !seen[c.ID] && strings.EqualFold(c.ID.String(), key) {
				ids = append(ids, c.ID)
			} else if !seen[c.ID] {
				others = append(others, cmp.Or(c.Name, c.ID.String()))
			}
			seen[c.ID] = true
		}
	}
	if len(ids) == 0 {
		return nil, fmt.Errorf("the run has no communicator %q; it has %s", key, units.Abridge(others))
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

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
		for p := range run.Profiles() {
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
	id, err := Complete(strings.ToLower(key), ids)
	if err != nil {
		return "", fmt.Errorf("the communicator %w", err)
	}
	if !slices.Contains(ids, id) {
		return key, nil
	}
	return id, nil
}
