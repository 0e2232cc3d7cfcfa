package keeper

// #include "layout.h"
import "C"

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"time"
	"unsafe"

	"gomon/monitor/counters"
	"gomon/monitor/prof"
)

// retryDelay is the pause after a cut that the rank's own got in the way of.
const retryDelay = time.Millisecond

// tick ends the rank's open phase if its time is up, and sets the timer again.
func (k *keeper) tick(r *rank, origin time.Time, interval time.Duration) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.dropped || r.isGone() {
		return
	}
	if k.suspension.lasts() {
		r.timer.Reset(stoppedInterval)
		return
	}
	next, err := k.cut(r, origin, interval)
	if err != nil { // the phase stays open, so nothing is lost
		r.timedErr, next = err, time.Since(origin).Truncate(interval)+interval
	}
	r.timer.Reset(max(time.Until(origin.Add(next)), retryDelay))
}

// cut returns when the next cut is due, from the origin. The file is stored before
// the state moves on: after a kill in between, the same phase is written again.
func (k *keeper) cut(r *rank, origin time.Time, interval time.Duration) (time.Duration, error) {
	live := r.live
	state := live.state()
	slot := int(state & C.STATE_SLOT)
	if state&C.STATE_HELD != 0 || slot >= C.SLOTS {
		return 0, nil
	}
	var ticks uint64
	live.touch(func(open *openPhase) { ticks = uint64(open.starts[slot].ticks) })
	due := time.Duration(ticks+1) * interval
	late := time.Since(origin) - due
	if late < 0 {
		return due, nil
	}
	steps := uint64(1)
	if late > maxTickDelay {
		steps += uint64(late / interval)
	}

	defer k.turns.take(live.size())()
	var open openPhase
	data, err := live.read()
	live.touch(func(mapped *openPhase) { open = *mapped })
	end, reading := time.Now(), r.meter.Read()
	if err != nil || live.state() != state {
		return 0, err
	}
	nextSlot := slot%2 + 1
	lapses := subtractLapses(data, open.starts[slot].lapses)
	if err := live.subtractBaseline(data, slot, nextSlot, uptime()-time.Duration(lapses.stopped)); err != nil {
		return 0, err
	}
	p, err := counters.Decode(data)
	if err != nil {
		return 0, err
	}
	describe(p, &open, state, end)
	r.meter.Measure(p, reading)
	var path string
	if r.wantsFiles() {
		if path, err = k.storeUnasked(r, filepath.Base(p.Phase.Prefix)+r.suffix, p); err != nil {
			return 0, err
		}
	}
	live.touch(func(mapped *openPhase) {
		mapped.starts[nextSlot] = C.struct_phase_start{time: C.int64_t(end.UnixNano()), ticks: C.uint64_t(ticks + steps), pauses: open.pauses, lapses: lapses}
	})
	if !live.swapState(state, (state/C.STATE_INDEX+steps)*C.STATE_INDEX|uint64(nextSlot)) {
		// The rank has ended this phase itself, and brings its own.
		if path == "" {
			return 0, nil
		}
		return 0, os.Remove(path)
	}
	r.spoolPhase(p)
	return time.Duration(ticks+steps+1) * interval, nil
}

// describe turns the profile of the run so far into that of the open phase.
func describe(p *prof.Profile, open *openPhase, state uint64, end time.Time) {
	start, index := open.starts[state&C.STATE_SLOT], int(state/C.STATE_INDEX)
	name, _, _ := bytes.Cut(bytesOf(&open.name), []byte{0})
	flags := p.Phase.Flags&^(prof.CutShort|prof.Paused|prof.WireIncomplete) | prof.Numbered
	if start.pauses%2 == 1 || start.pauses != open.pauses {
		flags |= prof.Paused
	}
	run := p.Phase.End.Sub(p.Phase.Begin)
	p.Phase = prof.Phase{
		Index: index, Prefix: numberedPrefix(p.Phase.Prefix, index), Name: string(name), Flags: flags,
		Begin: time.UnixMicro(int64(start.time) / 1000).UTC(), End: end.UTC().Truncate(time.Microsecond),
	}
	if t := p.Timing; t != nil {
		leftOut := run - t.Wall // MPI_Finalize, and suspensions
		t.Wall = max(p.Phase.End.Sub(p.Phase.Begin)-leftOut, 0)
		t.MPI = min(t.MPI, t.Wall)
	}
}

// numberedPrefix mirrors the function of that name in monitor/phase.c.
func numberedPrefix(output string, index int) string {
	if dir, name := filepath.Split(output); name == "output" {
		return fmt.Sprint(dir, "phase_", index)
	}
	return fmt.Sprint(output, "_phase_", index)
}

type (
	volume struct{ msgs, bytes uint64 }
	cell   struct {
		volume
		comm, peer, function uint32
		kind, _              uint16
	}
	cellsRecord struct {
		_     [C.sizeof_struct_cells_record]byte
		cells [C.CELLS_PER_BLOCK]cell
	}
	baselineRecord struct {
		_     [C.sizeof_struct_baseline_record]byte
		slots [C.SLOTS][C.CELLS_PER_BLOCK]volume
	}
)

// subtractLapses leaves in data the lapses since a phase's start, and returns those of the whole run.
func subtractLapses(data []byte, start C.struct_lapses) (all C.struct_lapses) {
	for r := range records(data) {
		if r.kind == C.RECORD_TIMER {
			timer := at[timerRecord](r.data)
			all = timer.lapses
			timer.lapses = C.struct_lapses{stopped: all.stopped - start.stopped, unseen: all.unseen - start.unseen}
		}
	}
	return all
}

// subtractBaseline leaves in data's cells what they gained since the baseline in one slot, and
// writes what they hold now to another slot of the file. Now is by the rank's stopwatch.
func (f *liveFile) subtractBaseline(data []byte, from, to int, now time.Duration) error {
	var comms, sites uint32
	open := map[[2]uint32]uint64{} // ns, by thread and site
	for r := range records(data) {
		switch r.kind {
		case C.RECORD_COMM:
			comms++
		case C.RECORD_SITE:
			sites++
		case C.RECORD_THREAD:
			thread := at[C.struct_thread_record](r.data)
			open[[2]uint32{uint32(thread.number), uint32(thread.site)}] = f.timeInOpenCall(thread, r.offset, int64(now))
			thread.site, thread.since = 0, C.int64_t(now) // its time up to now goes into the cell
			thread.last = 0                               // a phase has no state
		}
	}
	var before record
	for r := range records(data) {
		if r.kind == C.RECORD_BASELINE {
			before = r
		}
		if r.kind != C.RECORD_CELLS {
			continue
		}
		block, baseline := at[cellsRecord](r.data), at[baselineRecord](before.data)
		if block == nil || baseline == nil {
			return errDamaged
		}
		next := baseline.slots[from]
		for i := range block.cells {
			c, old := &block.cells[i], next[i]
			gained := c.msgs > old.msgs && c.bytes >= old.bytes
			if c.kind == C.CELL_TIME { // as read_gain in snapshot.c has it
				c.bytes = max(c.bytes+open[[2]uint32{c.peer, c.function}], old.bytes)
				gained = c.volume != old && c.msgs >= old.msgs
			}
			// A cell can be newer than the last record that was read. It waits for a later phase.
			if !gained || c.comm == 0 || c.comm > comms || c.function > C.SITE_BIT|sites {
				c.volume = volume{}
				continue
			}
			next[i], c.volume = c.volume, volume{c.msgs - old.msgs, c.bytes - old.bytes}
		}
		if next != baseline.slots[to] {
			offset := before.offset + C.sizeof_struct_baseline_record + to*int(unsafe.Sizeof(next))
			if _, err := f.file.WriteAt(bytesOf(&next), int64(offset)); err != nil {
				return err
			}
		}
	}
	return nil
}

// timeInOpenCall is 0 if the call has ended since the record was read: its cell may have its time already.
func (f *liveFile) timeInOpenCall(read *C.struct_thread_record, offset int, now int64) uint64 {
	var again C.struct_thread_record
	if read.site == 0 {
		return 0
	}
	if _, err := f.file.ReadAt(bytesOf(&again), int64(offset)); err != nil || again != *read {
		return 0
	}
	return uint64(max(now-int64(read.since), 0))
}
