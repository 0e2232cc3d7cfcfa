package aggregate

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"gomon/aggregate/internal/group"
	"gomon/aggregate/internal/units"
)

// Publication is a host's state as its keeper last wrote it to the output folder.
type Publication struct {
	Host string
	// Age is by the reader's clock against the file system's. The profiles' own
	// times are by the host's clock, and their durations do not include it.
	Age time.Duration
	// Silent is set if the next is overdue: the host or its keeper is dead or cut off.
	Silent bool
}

// Publications returns the hosts whose files stand in for ranks that had not finished, the oldest first.
func (p *Phase) Publications() []Publication {
	var hosts []Publication
	seen := map[*Publication]bool{nil: true}
	for _, profile := range p.Profiles {
		if !seen[profile.Published] && profile.CutShort() {
			seen[profile.Published] = true
			hosts = append(hosts, *profile.Published)
		}
	}
	slices.SortStableFunc(hosts, func(a, b Publication) int { return cmp.Compare(b.Age, a.Age) })
	return hosts
}

// SilentHosts returns those of [Phase.Publications] that are silent.
func (p *Phase) SilentHosts() []Publication {
	return slices.DeleteFunc(p.Publications(), func(h Publication) bool { return !h.Silent })
}

// HostAges names hosts with their ages, abridged.
func HostAges(hosts []Publication) string {
	return units.Abridge(group.Map(hosts, func(h Publication) string { return fmt.Sprintf("%s (%s)", h.Host, h.Age.Round(time.Second)) }))
}

func (p *Phase) ageWarnings() (warnings []string) {
	if hosts := p.Publications(); hosts != nil {
		ranks := p.ranksWhere(func(p Profile) bool { return p.Published != nil && p.CutShort() })
		warnings = append(warnings, fmt.Sprintf("the counts of %s are those that their hosts last published, up to %s ago",
			units.RankList(ranks), hosts[0].Age.Round(time.Second)))
	}
	if silent := p.SilentHosts(); len(silent) > 0 {
		warnings = append(warnings, "gone silent: "+HostAges(silent))
	}
	return warnings
}
