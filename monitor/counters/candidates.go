package counters

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"gomon/monitor/prof"
)

func (s *sums) addCandidate(stored *cell) error {
	site, peer := stored.function, stored.peer
	c, err := s.comm(stored.comm)
	if err != nil {
		return err
	}
	key := prof.Candidate{Comm: prof.NoComm, Peer: peer}
	switch {
	case c.ID == prof.NoComm:
		return errUnknownComm
	case peer == prof.AllPeers:
		c.listed, key.Comm = true, c.ID
	case peer >= 0 && peer < c.peers.size():
		key.Peer = c.peers.worldRank(peer)
	case peer != prof.UnknownPeer && peer != prof.AnyPeer:
		return errors.New("a wait for an unknown rank")
	}
	if s.candidates[site] == nil {
		s.candidates[site] = map[prof.Candidate]time.Duration{}
	}
	s.candidates[site][key] = min(s.candidates[site][key]+time.Duration(min(stored.amount, maxTime)), maxTime)
	return nil
}

// listCandidates limits each candidate's time to the site's wait, since one call can have a peer on several communicators.
func (s *sums) listCandidates(site uint32, waited time.Duration) (list []prof.Candidate) {
	for c, length := range s.candidates[site] {
		c.Time = min(length, waited)
		list = append(list, c)
	}
	slices.SortFunc(list, func(a, b prof.Candidate) int { return cmp.Or(cmp.Compare(a.Peer, b.Peer), cmp.Compare(a.Comm, b.Comm)) })
	return list
}
