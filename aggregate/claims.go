package aggregate

import (
	"cmp"
	"fmt"

	"gomon/monitor/prof"
)

// A few bytes can name a world or a group of millions. Sums cost nothing for such
// ranks; whatever does take time or room for each asks here first.
const (
	// MaxMissing is how many ranks without a profile a table of ranks may have.
	MaxMissing = 1 << 20
	// membersPerRecord is allowed beyond that for each record of a communicator.
	// In a complete run each member has a record, so there is no limit.
	membersPerRecord = 64
)

// CheckMissing refuses, in the name of what would be made, if more than limit ranks have no profile.
func (p *Phase) CheckMissing(what string, limit int) error {
	if missing := p.Missing.Size(); missing > limit {
		return fmt.Errorf("%d of %d ranks have no profile in %s, and the limit for %s is %d", missing, p.Size, p.Title(), what, limit)
	}
	return nil
}

// CheckMembers refuses if the communicators have far more members than profiles.
func (p *Phase) CheckMembers() error {
	sizes := groupSizes{}
	for _, profile := range p.Profiles {
		for i := range profile.Comms {
			sizes.add(profile.Comms[i].Members)
			sizes.add(profile.Comms[i].Remote)
		}
	}
	return sizes.check(p, "communicators", "give the files of more ranks")
}

// CheckMembers refuses if the uniform collectives have far more members than
// profiles. Cells, Fold, Parts and their like take time for each member.
func (m *Matrix) CheckMembers() error {
	sizes := groupSizes{}
	for i := range m.uniform {
		sizes.add(m.uniform[i].comm.PeerGroup())
	}
	return sizes.check(m.Phase, "collectives", "use --kind p2p,rma")
}

// CheckBins refuses if Fold, Grid or Within would cost far more than the profiles did.
func (m *Matrix) CheckBins(what string) error {
	return cmp.Or(m.Phase.CheckMissing(what, MaxMissing), m.CheckMembers())
}

// groupSizes has equal groups once, since the loader shares them.
type groupSizes map[*prof.Span]int

func (s groupSizes) add(g prof.Group) {
	if len(g) > 0 && s[&g[0]] == 0 {
		s[&g[0]] = g.Size()
	}
}

func (s groupSizes) check(p *Phase, of, advice string) error {
	members, limit := 0, MaxMissing
	for _, size := range s {
		members += size
	}
	for _, profile := range p.Profiles {
		limit += membersPerRecord * len(profile.Comms)
	}
	if members > limit {
		return fmt.Errorf("the %s have %d members in all, and with so few profiles the limit is %d: %s", of, members, limit, advice)
	}
	return nil
}
