package counters

import (
	"errors"
	"fmt"

	"gomon/monitor/prof"
)

// Peers of collective cells, besides prof.AllPeers and prof.HigherPeers.
const (
	peerSum  = -4
	peerNone = -5
)

// noFunction is that of a cell whose call another cell counts.
const noFunction = 0

// cellKind is what the kind of a cell means.
type cellKind struct {
	kind  prof.Kind
	dir   prof.Direction
	class prof.Class
}

var cellKinds = map[uint16]cellKind{
	1: {kind: prof.P2P},
	2: {kind: prof.RMA},
	3: {kind: prof.RMA, dir: prof.In},
	4: {kind: prof.Internal},
	5: {kind: prof.Coll, class: prof.OneToAll},
	6: {kind: prof.Coll, class: prof.AllToOne, dir: prof.In},
	7: {kind: prof.Coll, class: prof.AllToAll},
	8: {kind: prof.Coll, class: prof.AllToAll, dir: prof.In},
}

var errUnknownComm = errors.New("a counter of an unknown communicator")

type cell struct {
	prof.Volume
	cellKind
	comm     *comm
	peer     int
	function int
	site     *site // nil if the cell has none
	bucket   uint8
}

// sums gathers cells into the flows, classes and calls of a profile.
type sums struct {
	*decoder
	calls []prof.Volume // by function
	times
}

func newSums(d *decoder) *sums {
	return &sums{decoder: d, calls: make([]prof.Volume, len(d.functions)), times: newTimes()}
}

func (s *sums) addBlock(kind uint32, record []byte) error {
	if kind != recordCells {
		return nil
	}
	for data := record[cellSize:]; len(data) > 0; data = data[cellSize:] {
		isNewer := int32At(data, 16) > s.comms.len() || le.Uint32(data[24:]) > siteBit|uint32(len(s.timing.sites))
		kind := le.Uint16(data[28:])
		if le.Uint64(data) == 0 && (kind != cellTime || le.Uint64(data[8:]) == 0) || isNewer && s.excuseUnknownComm() {
			continue
		}
		if kind == cellPosted || kind == cellLocks {
			s.state.cells = append(s.state.cells, data[:cellSize])
			continue
		}
		if kind >= cellCalls && kind <= cellCandidate {
			if err := s.addTimeCell(kind, data); err != nil {
				return err
			}
			continue
		}
		c, err := s.parse(data)
		if err != nil {
			return err
		}
		s.add(&c)
	}
	return nil
}

// excuseUnknownComm reports whether a cell may be newer than the last communicator
// or site of the file. The next reading of a live file has both. Otherwise the file could
// not grow, or its rank died before it published the record, and the counts are lost.
func (s *sums) excuseUnknownComm() bool {
	flags := &s.profile.Phase.Flags
	if !s.live && *flags&prof.CutShort != 0 {
		*flags |= prof.Lossy
	}
	return s.live || *flags&prof.Lossy != 0
}

func (s *sums) parse(data []byte) (cell, error) {
	c := cell{
		Volume:   prof.Volume{Msgs: le.Uint64(data), Bytes: le.Uint64(data[8:])},
		peer:     int32At(data, 20),
		function: int32At(data, 24),
	}
	number, bucket := int32At(data, 16), le.Uint16(data[30:])
	var err error
	if number := le.Uint32(data[24:]); number&siteBit != 0 {
		if c.site, err = s.site(number); err != nil {
			return c, err
		}
		c.function = c.site.function
	}
	var known bool
	c.cellKind, known = cellKinds[le.Uint16(data[28:])]
	if !known || bucket >= prof.NumBuckets || c.function < 0 || c.function >= len(s.functions) {
		return c, errors.New("a counter of an unknown kind, size or function")
	}
	if c.comm, err = s.comm(number); err != nil {
		return c, err
	}
	c.comm.listed = true
	if (c.comm.ID == prof.NoComm) != (c.kind == prof.Internal) {
		return c, errUnknownComm
	}
	c.bucket = uint8(bucket)
	special := c.kind == prof.Coll && c.peer >= peerNone && c.peer <= prof.AllPeers ||
		c.peer == peerSum && c.kind != prof.Internal || c.peer == prof.Foreign && c.function == noFunction
	if !special && (c.peer < 0 || c.peer >= c.comm.peers.size()) {
		return c, fmt.Errorf("a counter for rank %d of %d", c.peer, c.comm.peers.size())
	}
	return c, nil
}

func (s *sums) comm(number int) (*comm, error) {
	if number < 1 || number > s.comms.len() {
		return nil, errUnknownComm
	}
	return s.comms.get(number, s.parseComm)
}

func (s *sums) add(c *cell) {
	call := s.addTraffic(c)
	if c.function == noFunction {
		return
	}
	s.calls[c.function].Add(call)
	if c.site != nil {
		c.site.addTraffic(call)
	}
}

// addTraffic returns the calls and bytes that the cell stands for.
func (s *sums) addTraffic(c *cell) (call prof.Volume) {
	switch {
	case c.peer == peerNone:
		call.Msgs += c.Msgs
	case c.peer == prof.Foreign:
		s.addFlow(c, prof.Foreign)
	case c.peer < 0 && c.kind == prof.Coll:
		s.addCollective(c, &call)
	default:
		if c.peer != peerSum {
			s.addFlow(c, c.comm.peers.worldRank(c.peer))
		}
		if c.kind == prof.P2P || c.kind == prof.RMA {
			call.Bytes += c.Bytes
			// Every one-sided call has one outgoing message, and some a reply.
			if c.dir == prof.Out {
				call.Msgs += c.Msgs
			}
		}
	}
	return call
}

func (s *sums) addCollective(c *cell, call *prof.Volume) {
	total := c.Volume
	if c.peer != peerSum {
		peers := c.comm.CountPeers(s.profile.Rank, c.peer)
		total.Bytes *= uint64(peers)
		if peers > 0 {
			s.addFlow(c, c.peer)
		}
	}
	call.Add(total)
	c.comm.Classes[c.class].Add(total)
}

func (s *sums) addFlow(c *cell, peer int) {
	s.profile.Flows = append(s.profile.Flows, prof.Flow{
		Kind: c.kind, Dir: c.dir, Comm: c.comm.ID, Peer: peer, Volume: c.Volume,
		Sizes: prof.Histogram{{Bucket: c.bucket, Msgs: c.Msgs}},
	})
}

func (s *sums) finish() error {
	p := &s.profile
	s.noteSitesOfState()
	s.finishTiming()
	s.finishState()
	for _, c := range s.comms.parsed {
		if c.ID == prof.WorldComm || c.listed && c.ID != prof.NoComm {
			p.Comms = append(p.Comms, c.Comm)
		}
	}
	for function, v := range s.calls {
		if v.Msgs > 0 {
			p.Calls = append(p.Calls, prof.Call{Function: s.functions[function], Calls: v.Msgs, Bytes: v.Bytes})
		}
	}
	p.Normalize()
	for i := 1; i < len(p.Comms); i++ {
		if p.Comms[i].ID == p.Comms[i-1].ID {
			return fmt.Errorf("communicator %s is described twice", p.Comms[i].ID)
		}
	}
	return nil
}
