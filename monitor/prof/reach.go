package prof

// Reach returns how many peers f stands for, in this world and in others,
// without visiting them.
func (p *Profile) Reach(f *Flow) (local, foreign int) {
	switch {
	case f.Peer == Foreign:
		return 0, 1
	case !f.Uniform():
		return 1, 0
	}
	c := p.Comm(f.Comm)
	group, peers := c.PeerGroup(), c.CountPeers(p.Rank, f.Peer)
	// Walk back from the end, where the higher peers are.
	for i, passed := len(group)-1, 0; i >= 0 && (f.Peer == AllPeers || passed < peers); i-- {
		if group[i].First == Foreign {
			foreign += group[i].Count
		}
		passed += group[i].Count
	}
	return peers - foreign, foreign
}
