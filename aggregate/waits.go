package aggregate

import (
	"time"

	"gomon/monitor/prof"
)

// Waiting is the time that a rank waited at a site for one other.
type Waiting struct {
	Rank int
	Peer int // a world rank, prof.Foreign or prof.UnknownPeer
	Kind prof.Kind
	Comm prof.CommID // of a collective; otherwise prof.NoComm
	Site
	Time time.Duration
}

// Waits returns who waited for whom, by rank, in the profiles that have times.
// Each rank, peer, kind, communicator and site has one row, also in a sum of phases.
func (p *Phase) Waits() []Waiting {
	var waits []Waiting
	for _, own := range p.byRank() {
		index := map[Waiting]int{}
		for _, profile := range own {
			if untimed(profile) {
				continue
			}
			for _, w := range profile.Timing.Waits {
				row := Waiting{Rank: profile.Rank, Peer: w.Peer, Kind: w.Kind, Comm: w.Comm, Site: SiteOf(profile.Timing, w.Site)}
				if row.Peer == prof.AllPeers {
					row.Peer = prof.UnknownPeer
				}
				at := canonical(index, row, len(waits))
				if at == len(waits) {
					waits = append(waits, row)
				}
				waits[at].Time += w.Time
			}
		}
	}
	return waits
}
