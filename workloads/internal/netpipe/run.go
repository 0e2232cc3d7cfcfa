//go:build mpi

package netpipe

// #cgo CFLAGS: -O2
// #include "trial.h"
import "C"

import (
	"errors"
	"fmt"
	"syscall"
	"unsafe"

	"gomon/workloads/mpi"
)

// Run measures the curve on a world of two ranks, with valid options, and reports
// the same points on both. After an error the other rank may be left waiting.
func Run(world mpi.World, options Options, report func(Point) error) error {
	area := options.areaBytes()
	// Mapped memory is aligned to a page, and C may keep a pointer to it.
	memory, err := syscall.Mmap(-1, 0, 2*area, syscall.PROT_READ|syscall.PROT_WRITE,
		syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_POPULATE)
	if err != nil {
		return fmt.Errorf("cannot have %d bytes of buffers: %w", 2*area, err)
	}
	C.netpipe_open(C.uintptr_t(world.Comm), unsafe.Pointer(&memory[0]), C.size_t(len(memory)), C.bool(options.oneSided()))
	l := link{Options: options, rank: world.Rank, memory: memory, area: area}
	if err := options.trace(l.trial, report); err != nil {
		return err
	}
	C.netpipe_close()
	return syscall.Munmap(memory)
}

// link is one rank's end of a run.
type link struct {
	Options
	rank     int
	memory   []byte // the area to send from, then the area to receive into
	area     int    // bytes in each
	position int    // in an area, where the last trial stopped
	trials   int    // so far
}

func (l *link) trial(size, repeats int) (timing, error) {
	r := l.ringAfter(l.position, l.area, size, repeats)
	l.position = r.position(repeats)
	l.trials++
	if l.Integrity {
		for round := range repeats {
			l.fill(l.memory[l.sendAt()+r.position(round):][:size], label{l.rank, l.trials, round})
		}
	}
	var t C.struct_netpipe_timing
	if !C.netpipe_run(l.describe(r, size, repeats), &t) {
		return timing{}, errors.New("out of memory")
	}
	return timing{float64(t.wall), float64(t.user), float64(t.system)}, l.collect(r, size, repeats)
}

// collect checks what arrived, if asked to. Where the next trial must tell a new
// message from an old one, it then empties the slots.
func (l *link) collect(r ring, size, repeats int) error {
	if !l.Integrity && !l.polled() || l.oneWay() && l.rank == 0 {
		return nil
	}
	var want []byte
	if l.Integrity {
		want = make([]byte, size)
	}
	for round := range min(repeats, r.slots) {
		got := l.memory[l.receiveAt()+r.position(round):][:size]
		if l.Integrity {
			sent := label{1 - l.rank, l.trials, round}
			l.fill(want, sent)
			if err := compare(got, want, sent); err != nil {
				return err
			}
		}
		clear(got)
	}
	return nil
}

func (l *link) receiveAt() int { return l.area + l.ReceiveOffset }

func (l *link) sendAt() int {
	if l.echoes() {
		return l.receiveAt()
	}
	return l.SendOffset
}

func (l *link) describe(r ring, size, repeats int) *C.struct_netpipe_trial {
	return &C.struct_netpipe_trial{
		bytes: C.int(size), repeats: C.int(repeats),
		send_at: C.size_t(l.sendAt()), receive_at: C.size_t(l.receiveAt()),
		slot_bytes: C.size_t(r.slotBytes), slots: C.size_t(r.slots), first: C.size_t(r.first),
		ping_pong: C.bool(l.pingPong()), one_way: C.bool(l.oneWay()),
		// Two blocking sends toward each other would deadlock.
		prepost: C.bool(l.Prepost || l.Bidirectional), burst: C.bool(l.Burst),
		synchronous: C.bool(l.Synchronous), any_source: C.bool(l.AnySource),
		put: C.bool(l.Put), get: C.bool(l.Get), fence: C.bool(!l.NoFence), polled: C.bool(l.polled()),
	}
}
