package netpipe

// A rank's memory is two areas, one to send from and one to receive into. Each
// is a ring of slots, and successive messages take successive slots.
const (
	// Slots are whole pages, which keeps the offsets the same in all of them, and
	// keeps the processor from prefetching the next.
	pageBytes = 4096
	// coldAreaBytes is large enough that a slot leaves the cache between its uses.
	coldAreaBytes = 128 << 20
	// adaptiveAreaBytes caps adaptive repeats where each needs a slot.
	adaptiveAreaBytes = 16 << 20
	// maxAreaBytes caps fixed ones, and so a burst at 131,072 requests.
	maxAreaBytes = 512 << 20
)

// slotPerRound reports whether no two messages of a trial may share a slot.
func (o Options) slotPerRound() bool { return o.Burst || o.Integrity }

// echoes reports whether a rank sends from the buffer that it received into, as
// NetPIPE does. The bytes then really cross between the processors' caches.
func (o Options) echoes() bool {
	return o.pingPong() && !o.oneSided() && !o.Prepost && !o.slotPerRound() && !o.Cold &&
		o.SendOffset == o.ReceiveOffset
}

func (o Options) slotBytes(size int) int {
	return divideUp(size+max(o.SendOffset, o.ReceiveOffset), pageBytes) * pageBytes
}

// slotsIn returns how many slots fit in so many bytes. One is always allowed.
func (o Options) slotsIn(bytes, size int) int { return max(1, bytes/o.slotBytes(size)) }

// areaBytes returns the size of an area that serves the whole curve.
func (o Options) areaBytes() int {
	slot := o.slotBytes(o.largest())
	bytes := slot
	switch {
	case o.slotPerRound() && o.Repeats > 0:
		bytes = slot * o.Repeats
	case o.slotPerRound():
		bytes = max(slot, adaptiveAreaBytes)
	}
	if o.Cold {
		bytes = max(bytes, coldAreaBytes)
	}
	return bytes
}

// ring is the slots that one trial goes round, the same in both areas.
type ring struct{ slotBytes, slots, first int }

// ringAfter returns the ring of a trial, given the position in the area at which
// the previous trial stopped: a cold one carries on from there.
func (o Options) ringAfter(position, areaBytes, size, repeats int) ring {
	r := ring{slotBytes: o.slotBytes(size), slots: 1}
	switch {
	case o.Cold:
		r.slots = areaBytes / r.slotBytes
		r.first = divideUp(position, r.slotBytes) % r.slots
	case o.slotPerRound():
		r.slots = repeats
	}
	return r
}

// position returns where in an area the slot of a round begins.
func (r ring) position(round int) int { return (r.first + round) % r.slots * r.slotBytes }

func divideUp(n, d int) int { return (n + d - 1) / d }
