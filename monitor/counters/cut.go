package counters

import (
	"fmt"
	"path/filepath"
	"sync/atomic"
	"time"
	"unsafe"

	"gomon/monitor/prof"
)

// Cut is a keeper's attempt to end the open phase of a live file, in three steps: Read, Profile
// and Commit. The rank may end the phase itself at any moment; layout.h says how both can.
type Cut struct {
	Ticks uint64 // how many periods of GOMON_INTERVAL had ended when the phase began

	file           *LiveFile
	state          uint64
	slot, nextSlot int
	data           []byte
	open           openPhaseRecord
	next           phaseStart
}

// BeginCut returns nil while the rank is ending the phase, and once it has finished.
func (f *LiveFile) BeginCut() *Cut {
	state := f.state()
	slot := int(state & stateSlot)
	if state&stateHeld != 0 || slot >= len(f.open.Starts) {
		return nil
	}
	c := &Cut{file: f, state: state, slot: slot, nextSlot: slot%2 + 1}
	f.access(func() { c.Ticks = f.open.Starts[slot].Ticks })
	return c
}

// Read copies the counters, and reports whether the phase is still open. Uptime reads the monotonic clock.
// If a long call ends meanwhile, the copy may lack its time, which would all go to the next phase. So it then copies again.
func (c *Cut) Read(uptime func() time.Duration) (isOpen bool, err error) {
	const maxCopies = 3
	for range maxCopies {
		recycle(c.data)
		if c.data, _, err = readUsed(c.file.File); err != nil || !c.closeEndedCalls(uptime()) {
			break
		}
	}
	c.file.access(func() { c.open = *c.file.open })
	return c.file.state() == c.state, err
}

// closeEndedCalls leaves in the copy only the calls that outlasted the copying. It reports whether any other may have been long.
func (c *Cut) closeEndedCalls(uptime time.Duration) (wasLong bool) {
	_ = eachRecord(c.data, func(kind uint32, offset int, record []byte) error { // Profile reports a damaged file
		if kind != recordThread {
			return nil
		}
		if thread := view[threadRecord](record); thread.Site != 0 && !c.file.isUnchanged(thread, offset) {
			thread.Site, wasLong = 0, wasLong || uptime-time.Duration(thread.Since) > time.Millisecond
		}
		return nil
	})
	return wasLong
}

// Profile returns the phase, and writes the baseline of the next. It takes the phase's end by the wall clock and the monotonic one.
func (c *Cut) Profile(end time.Time, uptime time.Duration) (*prof.Profile, error) {
	start := c.open.Starts[c.slot]
	_, record := firstRecord(c.data, recordTimer)
	timer := view[timerRecord](record)
	c.next = phaseStart{Time: end.UnixNano(), Pauses: c.open.Pauses, Lapses: timer.Lapses}
	timer.Lapses.Stopped -= start.Lapses.Stopped
	timer.Lapses.Unseen -= start.Lapses.Unseen
	if err := c.subtractBaselines(int64(uptime) - c.next.Lapses.Stopped); err != nil {
		return nil, err
	}
	p, err := Decode(c.data)
	if err != nil {
		return nil, err
	}

	// The counts are the phase's, but the rest still describes the run so far.
	p.Timeline = nil
	run, index := p.Phase.End.Sub(p.Phase.Begin), int(c.state/stateIndex)
	p.Phase = prof.Phase{
		Index: index, Prefix: numberedPrefix(p.Phase.Prefix, index), Name: firstStrings(c.open.Name[:], 1)[0],
		Flags: p.Phase.Flags&^(prof.CutShort|prof.Paused|prof.WireIncomplete) | prof.Numbered,
		Begin: timeOf(start.Time), End: timeOf(c.next.Time),
	}
	if start.Pauses%2 == 1 || start.Pauses != c.open.Pauses {
		p.Phase.Flags |= prof.Paused
	}
	if t := p.Timing; t != nil {
		leftOut := run - t.Wall // MPI_Finalize, and suspensions
		t.Wall = max(p.Phase.End.Sub(p.Phase.Begin)-leftOut, 0)
		t.MPI = min(t.MPI, t.Wall)
	}
	return p, nil
}

// Commit opens the phase that comes so many periods later. It reports false if the rank has ended this one first.
func (c *Cut) Commit(periods uint64) (done bool) {
	c.next.Ticks = c.Ticks + periods
	c.file.access(func() {
		c.file.open.Starts[c.nextSlot] = c.next
		done = atomic.CompareAndSwapUint64(&c.file.open.State, c.state, (c.state/stateIndex+periods)*stateIndex|uint64(c.nextSlot))
	})
	return done
}

// numberedPrefix mirrors the function of that name in monitor/phase.c.
func numberedPrefix(output string, index int) string {
	if dir, name := filepath.Split(output); name == "output" {
		return fmt.Sprint(dir, "phase_", index)
	}
	return fmt.Sprint(output, "_phase_", index)
}

// baseline is one slot of a baseline record.
type baseline [cellsPerBlock][2]uint64

// subtractBaselines leaves in the copied cells what they gained in the phase, and writes
// what they hold now to the file's next slot. Now is by the rank's stopwatch.
func (c *Cut) subtractBaselines(now int64) error {
	var comms, sites uint32
	inCall := map[[2]uint32]uint64{} // ns, by thread and site
	if err := eachRecord(c.data, func(kind uint32, _ int, record []byte) error {
		switch kind {
		case recordComm:
			comms++
		case recordSite:
			sites++
		case recordThread:
			thread := view[threadRecord](record)
			if thread.Site != 0 {
				inCall[[2]uint32{thread.Number, thread.Site}] = uint64(max(now-thread.Since, 0))
			}
			thread.Site, thread.Since = 0, now // its time up to now goes into the cell
			thread.Last = 0                    // a phase has no state
		}
		return nil
	}); err != nil {
		return err
	}
	var slots []baseline
	var slotsAt int
	return eachRecord(c.data, func(kind uint32, offset int, record []byte) (err error) {
		if kind == recordBaseline {
			slots, slotsAt = arrayAfter[[baselineHeadSize]byte, baseline](record), offset+baselineHeadSize
		}
		if kind != recordCells {
			return nil
		}
		cells := arrayAfter[cellsRecord, storedCell](record)
		if len(cells) < cellsPerBlock || len(slots) < len(c.open.Starts) {
			return errDamaged
		}
		next := slots[c.slot]
		for i, old := range next {
			cell, oldCount, oldAmount := unpack(&cells[i]), old[volumeMsgs], old[volumeBytes]
			gained := cell.count > oldCount && cell.amount >= oldAmount
			if cell.kind == cellTime { // as read_gain in snapshot.c has it
				cell.amount = max(cell.amount+inCall[[2]uint32{uint32(cell.peer), cell.function}], oldAmount)
				gained = cell.count > oldCount || cell.count == oldCount && cell.amount > oldAmount
			}
			// A cell can be newer than the last record that was read. It waits for a later phase.
			if !gained || cell.comm == 0 || uint32(cell.comm) > comms || cell.namesSiteBeyond(sites) {
				cells[i].Volume = [2]uint64{}
				continue
			}
			next[i] = [2]uint64{volumeMsgs: cell.count, volumeBytes: cell.amount}
			cells[i].Volume = [2]uint64{volumeMsgs: cell.count - oldCount, volumeBytes: cell.amount - oldAmount}
		}
		if next != slots[c.nextSlot] {
			_, err = c.file.File.WriteAt(bytesOf(&next), int64(slotsAt+c.nextSlot*int(unsafe.Sizeof(next))))
		}
		return err
	})
}

// isUnchanged is false if the thread's call has ended since its record was read: the call's cell may have its time already.
func (f *LiveFile) isUnchanged(read *threadRecord, offset int) bool {
	var again threadRecord
	_, err := f.File.ReadAt(bytesOf(&again), int64(offset))
	return err == nil && again == *read
}
