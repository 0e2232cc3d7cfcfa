package diff

import (
	"cmp"
	"path"
	"slices"

	"gomon/aggregate"
	"gomon/monitor/prof"
)

// SiteChange is the time in an MPI function at one place, or at several that cannot be told apart across the builds.
type SiteChange struct {
	Function string `json:"function"`
	Where    string `json:"where"` // in B, if it is there
	TimeChange
}

// placed is the time at a line, or at an address where there are no lines.
type placed struct {
	aggregate.Place
	aggregate.Estimate
	function string
	build    string // empty if unknown
	offset   uint64
}

func (p placed) compare(q placed) int {
	if p.Line > 0 || q.Line > 0 {
		return cmp.Or(cmp.Compare(path.Base(p.File), path.Base(q.File)), p.Line-q.Line)
	}
	return cmp.Or(cmp.Compare(p.build, q.build), cmp.Compare(p.offset, q.offset))
}

func buildOf(object prof.Object) string {
	if object.Path == "" {
		return "none" // a rebuild does not change the code that is in no object
	}
	return object.ID
}

func (c *comparison) placeSites(phase *aggregate.Phase) (sites []placed) {
	spent := phase.Spent()
	for _, s := range phase.Sites() {
		sites = append(sites, placed{c.Locator.Place(s.Site), spent.AtSite(s), s.Function, buildOf(s.Object), s.Offset})
	}
	slices.SortStableFunc(sites, placed.compare)
	return sites
}

// changedSites matches sites within the function that holds them. An offset counts only within one build.
func (c *comparison) changedSites(pair phasePair) []SiteChange {
	var sites [2][]placed
	builds := [2]map[string]bool{{}, {}}
	for side, phase := range pair {
		sites[side] = c.placeSites(phase)
		for _, s := range sites[side] {
			builds[side][s.build] = s.build != ""
		}
	}
	rebuilt := func(s placed) bool { return !builds[0][s.build] || !builds[1][s.build] }
	// A site without a caller, as when the baseline's program is gone, could be any of the other build's.
	nameless := map[string]bool{}
	for _, s := range slices.Concat(sites[:]...) {
		nameless[s.function] = nameless[s.function] || s.Caller == "" && rebuilt(s)
	}
	type key struct {
		function, caller string
		rebuilt          bool
	}
	groups := map[key][2][]placed{}
	for side := range sites {
		for _, s := range sites[side] {
			k := key{s.function, s.Caller, rebuilt(s)}
			if k.rebuilt && nameless[s.function] {
				k.caller = ""
			}
			group := groups[k]
			if last := len(group[side]) - 1; last >= 0 && group[side][last].compare(s) == 0 { // a line that was inlined or unrolled
				group[side][last].Estimate = group[side][last].Plus(s.Estimate)
			} else {
				group[side] = append(group[side], s)
			}
			groups[k] = group
		}
	}
	changes := []SiteChange{}
	for k, group := range groups {
		a, b := group[0], group[1]
		switch {
		case !k.rebuilt || a == nil || b == nil:
			changes = append(changes, matchPlaces(a, b)...)
		case k.caller != "" && len(a) == len(b) && haveLines(a) && haveLines(b): // an edit above them moves all lines
			for i := range a {
				changes = append(changes, SiteChange{k.function, b[i].Text, TimeChange{a[i].Estimate, b[i].Estimate}})
			}
		default:
			changes = append(changes, SiteChange{k.function, "any site in " + cmp.Or(k.caller, "rebuilt code"), TimeChange{sum(a), sum(b)}})
		}
	}
	changes = slices.DeleteFunc(changes, func(s SiteChange) bool { return !s.isClear() })
	slices.SortFunc(changes, func(x, y SiteChange) int {
		return cmp.Or(cmp.Compare(y.size(), x.size()), cmp.Compare(x.Function, y.Function), cmp.Compare(x.Where, y.Where))
	})
	return changes
}

// matchPlaces pairs the equal places of two sorted lists.
func matchPlaces(a, b []placed) (changes []SiteChange) {
	taken := make([]bool, len(a))
	for _, s := range b {
		change := SiteChange{s.function, s.Text, TimeChange{B: s.Estimate}}
		if i, found := slices.BinarySearchFunc(a, s, placed.compare); found {
			change.A, taken[i] = a[i].Estimate, true
		}
		changes = append(changes, change)
	}
	for i, s := range a {
		if !taken[i] {
			changes = append(changes, SiteChange{s.function, s.Text, TimeChange{A: s.Estimate}})
		}
	}
	return changes
}

func haveLines(sites []placed) bool {
	return !slices.ContainsFunc(sites, func(s placed) bool { return s.Line == 0 })
}

func sum(sites []placed) (total aggregate.Estimate) {
	for _, s := range sites {
		total = total.Plus(s.Estimate)
	}
	return total
}
