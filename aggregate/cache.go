package aggregate

import "sync"

// cache holds the sums of a phase that have been asked for, by any goroutine.
type cache struct {
	stats    func() *Stats
	waits    func() *waitTable
	ranks    func() []RankTime
	sites    func() []SiteTime
	hosts    sync.Map // *Matrix to func() (*Hosts, error)
	matrices sync.Map // prof.Kinds to func() *Matrix, over all communicators
}

// Cached returns a copy of the phase that works out its statistics, times, waits and each matrix and its hosts
// only once, for those who share it and change neither. A run's own phases keep
// nothing, so that the room is free again as soon as the copy is.
func (p *Phase) Cached() *Phase {
	if p.cache != nil {
		return p
	}
	cached := *p
	cached.cache = &cache{stats: sync.OnceValue(cached.sumStats), waits: sync.OnceValue(cached.sumWaits),
		ranks: sync.OnceValue(cached.sumRankTimes), sites: sync.OnceValue(cached.sumSites)}
	return &cached
}

// Prefetched is Cached, and starts on the statistics and the waits while the caller adds up something else.
func (p *Phase) Prefetched() *Phase {
	p = p.Cached()
	go p.Stats()
	if p.Timed() {
		go p.waitTable()
	}
	return p
}

// Stats adds up the phase, without expanding uniform collectives.
func (p *Phase) Stats() *Stats {
	if p.cache == nil {
		return p.sumStats()
	}
	return p.cache.stats()
}

// RankTimes returns the ranks whose time is known in all their profiles, in order.
func (p *Phase) RankTimes() []RankTime {
	if p.cache == nil {
		return p.sumRankTimes()
	}
	return p.cache.ranks()
}

// Sites returns the use of each site, longest first.
func (p *Phase) Sites() []SiteTime {
	if p.cache == nil {
		return p.sumSites()
	}
	return p.cache.sites()
}

func (p *Phase) waitTable() *waitTable {
	if p.cache == nil {
		return p.sumWaits()
	}
	return p.cache.waits()
}

// Matrix adds up the traffic that q selects.
func (p *Phase) Matrix(q Query) (*Matrix, error) {
	q, err := p.resolve(q)
	switch {
	case err != nil:
		return nil, err
	case p.cache == nil || len(q.Comms) > 0:
		return p.sumMatrix(q), nil
	}
	sum, _ := p.cache.matrices.LoadOrStore(q.Kinds, sync.OnceValue(func() *Matrix { return p.sumMatrix(q) }))
	return sum.(func() *Matrix)(), nil
}

// Hosts sorts the traffic by the host names in the profiles.
func (m *Matrix) Hosts() (*Hosts, error) {
	if m.Phase.cache == nil {
		return m.sumHosts()
	}
	sum, _ := m.Phase.cache.hosts.LoadOrStore(m, sync.OnceValues(m.sumHosts))
	return sum.(func() (*Hosts, error))()
}
