package counters

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"gomon/monitor/prof"
)

// The layout of a thread's record, and of a request's note.
const (
	threadNumber                                                            = 8
	threadSite, threadSince, threadProgress, threadLast, threadRequestCount = 12, 16, 24, 32, 36
	threadAwaited, threadAlsoSent, threadRequests                           = 40, 52, 64

	maxAwaited, lastSent, envelopeSize = 64, 32, 12
	threadSent                         = threadRequests + 4*maxAwaited
	threadSize                         = threadSent + lastSent*envelopeSize

	requestBits, noteSize             = 11, 32
	noteSite, noteEnvelope, noteAwait = 4, 8, 20

	awaitShift = 28
)

// What a call waits for: from 1 a prof.AwaitKind, and then these.
const (
	awaitExchange = iota + 8
	awaitRequests
)

// stateRecords are those that say what a rank is doing. A rank that runs changes
// them as they are read, so what makes no sense in them is left out, and is no damage.
type stateRecords struct {
	hasCancelled bool
	isThreaded   bool
	isPaused     bool // its calls then leave no trace
	requests     []byte
	comms, cells [][]byte
}

// nullRequest returns the id of MPI_REQUEST_NULL, which follows the head of the record of requests.
func (r *stateRecords) nullRequest() uint32 {
	if r.requests == nil {
		return 0
	}
	return le.Uint32(r.requests[recordHeader:])
}

// threadsWithState returns the records of the threads that have made a call.
func (s *sums) threadsWithState() [][]byte {
	return slices.DeleteFunc(slices.Clone(s.timing.threads), func(thread []byte) bool {
		return len(thread) < threadSize || le.Uint32(thread[threadLast:]) == 0
	})
}

func lastSite(thread []byte) uint32 { return siteBit | le.Uint32(thread[threadLast:])%(1<<awaitShift) }

// noteSitesOfState has the profile list the sites that threads are in for the first time.
func (s *sums) noteSitesOfState() {
	for _, thread := range s.threadsWithState() {
		_, _ = s.site(lastSite(thread)) // finishState leaves out a thread whose site is unknown
	}
}

func (s *sums) siteIndex(number uint32) int {
	if site := s.sites[number]; site != nil && site.index >= 0 {
		return site.index
	}
	return prof.NoSite
}

// peerOf lists a communicator in the profile, and gives its id and a peer's world rank.
// The shared entry stands for no communicator that is known.
func (s *sums) peerOf(number, peer int) (id prof.CommID, rank int, ok bool) {
	c, err := s.comm(number)
	if err != nil || c.ID == prof.NoComm || c.ID == prof.SharedComm || peer >= c.peers.size() {
		return 0, 0, false
	}
	if c.listed = true; peer < 0 {
		return c.ID, prof.AnyPeer, true
	}
	return c.ID, c.peers.worldRank(peer), true
}

// isForNobody reports whether an envelope is that of a message to or from no process.
func isForNobody(kind prof.AwaitKind, envelope []byte) bool {
	return int32At(envelope, 0) == 0 || kind == prof.Send && int32At(envelope, 4) < 0
}

// appendAwait adds nothing for such a message, nor for one on a communicator that has no record.
func (s *sums) appendAwait(list []prof.Await, kind prof.AwaitKind, envelope []byte, site int) []prof.Await {
	if isForNobody(kind, envelope) {
		return list
	}
	if id, peer, ok := s.peerOf(int32At(envelope, 0), int32At(envelope, 4)); ok {
		list = append(list, prof.Await{Kind: kind, Comm: id, Peer: peer, Tag: max(int32At(envelope, 8), prof.AnyTag), Site: site})
	}
	return list
}

func awaitKind(code uint32) (prof.AwaitKind, bool) {
	return prof.AwaitKind(code - 1), code >= 1 && code <= uint32(prof.Window)+1
}

func (s *sums) addRequests(t *prof.Thread, thread []byte) {
	count := int32At(thread, threadRequestCount)
	t.Partial = count > maxAwaited
	for i := range min(count, maxAwaited) {
		id := le.Uint32(thread[threadRequests+4*i:])
		if id == 0 || id == s.state.nullRequest() {
			continue
		}
		var note []byte
		if at := noteSize * (1 + int(id*0x9e3779b1>>(32-requestBits))); at+noteSize <= len(s.state.requests) {
			note = s.state.requests[at:]
		}
		if note == nil || le.Uint32(note) != id {
			t.Partial = true
		} else if kind, known := awaitKind(uint32(note[noteAwait])); known {
			before, envelope := len(t.Awaits), note[noteEnvelope:]
			t.Awaits = s.appendAwait(t.Awaits, kind, envelope, s.siteIndex(le.Uint32(note[noteSite:])))
			t.Partial = t.Partial || len(t.Awaits) == before && !isForNobody(kind, envelope)
		} else {
			t.Partial = true
		}
	}
}

// ago returns the time from a moment in a thread's record to the end of the profile, on a clock that has left some out.
func (s *sums) ago(moment []byte, leftOut time.Duration) time.Duration {
	length := max(s.profile.Phase.End.Sub(s.profile.Run.Start)-leftOut, 0)
	return min(max(length-time.Duration(int64(le.Uint64(moment))-s.timing.start), 0), length)
}

func (s *sums) threadState(thread []byte) prof.Thread {
	t := prof.Thread{Site: s.siteIndex(lastSite(thread)), Inside: le.Uint32(thread[threadSite:]) != 0, For: s.ago(thread[threadSince:], s.timing.stopped)}
	code := le.Uint32(thread[threadLast:]) >> awaitShift
	switch kind, isPlain := awaitKind(code); {
	case isPlain:
		t.Awaits = s.appendAwait(nil, kind, thread[threadAwaited:], prof.NoSite)
		t.Partial = t.Awaits == nil
	case code == awaitExchange:
		t.Awaits = s.appendAwait(s.appendAwait(nil, prof.Receive, thread[threadAwaited:], prof.NoSite), prof.Send, thread[threadAlsoSent:], prof.NoSite)
		t.Partial = t.Awaits == nil || len(t.Awaits) == 1 && s.profile.Phase.Flags&prof.Overflow != 0
	case code == awaitRequests:
		s.addRequests(&t, thread)
	default:
		t.Partial = true
	}
	return t
}

func (s *sums) addStateCells(state *prof.State) {
	type source struct {
		comm prof.CommID
		peer int
	}
	posted, locks := map[source]uint64{}, map[source]int64{}
	for _, cell := range s.state.cells {
		id, peer, ok := s.peerOf(int32At(cell, 16), int32At(cell, 20))
		if ok && le.Uint16(cell[28:]) == cellPosted {
			posted[source{id, peer}] += le.Uint64(cell)
		} else if ok {
			locks[source{id, peer}] += int64(le.Uint64(cell) - le.Uint64(cell[8:]))
		}
	}
	inOrder := func(a, b source) int { return cmp.Or(cmp.Compare(a.comm, b.comm), cmp.Compare(a.peer, b.peer)) }
	for _, key := range slices.SortedFunc(maps.Keys(posted), inOrder) {
		state.Posted = append(state.Posted, prof.Posted{Comm: key.comm, Peer: key.peer, Count: posted[key]})
	}
	for _, key := range slices.SortedFunc(maps.Keys(locks), inOrder) {
		if locks[key] > 0 {
			state.Locks = append(state.Locks, prof.Await{Kind: prof.Lock, Comm: key.comm, Peer: key.peer, Site: prof.NoSite})
		}
	}
}

func (s *sums) finishState() {
	p := &s.profile
	if p.Timing == nil || !p.CutShort() || s.isPhase() || s.state.isPaused {
		return
	}
	state := &prof.State{Idle: p.Phase.End.Sub(p.Run.Start), HasCancelled: s.state.hasCancelled, IsThreaded: s.state.isThreaded}
	for _, thread := range s.threadsWithState() {
		state.Idle = min(state.Idle, s.ago(thread[threadProgress:], 0))
		if t := s.threadState(thread); t.Site != prof.NoSite {
			state.Threads = append(state.Threads, t)
		}
		for i := range lastSent {
			state.LastSent = s.appendAwait(state.LastSent, prof.Send, thread[threadSent+i*envelopeSize:], prof.NoSite)
		}
	}
	s.addStateCells(state)
	for _, record := range s.state.comms {
		c := prof.Collective{Count: le.Uint64(record[16:]), Site: s.siteIndex(le.Uint32(record[12:])), Fences: le.Uint64(record[24:])}
		if ok := c.Count > 0 || c.Fences > 0; ok {
			if c.Comm, _, ok = s.peerOf(int32At(record, 8), prof.AllPeers); ok {
				state.Collectives = append(state.Collectives, c)
			}
		}
	}
	p.State = state
}

// isPhase tells the keeper's copy of a timed phase, whose threads have no last call, from the run so far.
func (s *sums) isPhase() bool { return len(s.timing.threads) > 0 && len(s.threadsWithState()) == 0 }
