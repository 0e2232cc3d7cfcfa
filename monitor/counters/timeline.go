package counters

import (
	"cmp"
	"hash/crc32"
	"slices"
	"time"
	"unsafe"

	"gomon/monitor/prof"
)

// The keeper reads a rank's totals now and then, and notes them as marks in the rank's counter file.
// Each mark holds the whole run until then. So to leave one out joins two bins, and loses nothing.

const (
	firstBinWidth = 125 * time.Millisecond
	mostBins      = 40
	// markStep is the resolution of a mark's times. Finer digits would only fill the files.
	markStep = 100 * time.Microsecond
)

// BinWidth is that of a run of some age. It doubles whenever the bins are full.
func BinWidth(age time.Duration) time.Duration {
	width := firstBinWidth
	for age/mostBins > width {
		width *= 2
	}
	return width
}

// shortestBin allows for readings that come a little early or late.
func shortestBin(age time.Duration) time.Duration { return BinWidth(age) / 10 * 7 }

// isMarkDue expects to be asked once a second, or once for each bin if that is more often.
func isMarkDue(age, last time.Duration) bool {
	return age-last >= max(shortestBin(age), BinWidth(age)-time.Second/2)
}

// withMark adds the latest, and leaves out those that have come to be too close together. It overwrites the list.
func withMark(marks []mark, latest mark) []mark {
	kept := marks[:0]
	var last int64
	for _, m := range append(marks, latest) {
		if time.Duration(m.At-last) >= shortestBin(time.Duration(latest.At)) {
			kept, last = append(kept, m), m.At
		}
	}
	return kept
}

func (m *mark) sum() uint32 { return crc32.ChecksumIEEE(bytesOf(m)[:unsafe.Offsetof(m.Checksum)]) }

// marksIn returns those that are whole, in order. The keeper may have been rewriting the record. The list takes the given room if it can.
func marksIn(record []byte, room []mark) []mark {
	if record == nil {
		return nil
	}
	marks, stored := room[:0], &view[timelineRecord](record).Marks
	for i := range stored {
		if m := &stored[i]; m.At > 0 && m.At < maxTime && m.Checksum == m.sum() {
			marks = append(marks, *m)
		}
	}
	slices.SortFunc(marks, func(a, b mark) int { return cmp.Compare(a.At, b.At) })
	return marks
}

// timelineOf returns nil if there are no marks.
func timelineOf(marks []mark) *prof.Timeline {
	var bins []prof.Bin
	var last mark
	for _, m := range marks {
		if m.At == last.At || m.Polls < last.Polls || m.Calls < last.Calls || m.Calls-last.Calls < m.Polls-last.Polls || m.Bytes < last.Bytes {
			continue
		}
		// The estimate of a call that is under way can be a little off. The next bin makes up for it.
		m.Mpi = min(max(m.Mpi, last.Mpi), last.Mpi+m.At-last.At)
		b := prof.Bin{Length: time.Duration(m.At - last.At), MPI: time.Duration(m.Mpi - last.Mpi), CPU: prof.UnknownCPU,
			Calls: m.Calls - last.Calls, Polls: m.Polls - last.Polls, Bytes: m.Bytes - last.Bytes, Resident: uint64(m.Resident)}
		if last.Cpu >= 0 && m.Cpu >= last.Cpu && m.Cpu < 4*maxTime {
			b.CPU = time.Duration(m.Cpu - last.Cpu)
		}
		for i := range b.Mix {
			b.Mix[i] = uint8((m.Mix[i] - last.Mix[i]) / max(1, b.Steps()))
		}
		bins, last = append(bins, b), m
	}
	if bins == nil {
		return nil
	}
	return &prof.Timeline{Bins: bins}
}

// Usage gives the CPU time of a rank since its run's start, or [prof.UnknownCPU], and its resident MiB, or 0.
type Usage func(start time.Time) (cpu time.Duration, resident uint64)

// Mark ends a bin of the timeline if one is due. It is for one goroutine. Uptime reads the monotonic clock.
func (f *LiveFile) Mark(uptime func() time.Duration, usage Usage) {
	if !isMarkDue(uptime()-f.lastMark.origin, f.lastMark.age) && f.lastMark.age > 0 {
		return
	}
	data, _, err := readUsed(f.File)
	defer recycle(data)
	at, record := firstRecord(data, recordTimeline)
	if err != nil || uintptr(len(record)) < unsafe.Sizeof(timelineRecord{}) {
		f.lastMark.age = maxTime // no mark is ever due
		return
	}
	now := uptime()
	latest, start, ok := f.totals(data, now)
	if !ok {
		return
	}
	cpu, resident := usage(start)
	latest.Cpu, latest.Resident = int64(cpu), uint32(resident)
	latest.Checksum = latest.sum()
	var next timelineRecord
	var room [len(next.Marks) + 1]mark
	copy(next.Marks[:], withMark(marksIn(record, room[:]), latest))
	_, _ = f.File.WriteAt(bytesOf(&next.Marks), int64(at)+int64(unsafe.Offsetof(next.Marks))) // the bin then ends at a later mark
	f.lastMark.age, f.lastMark.origin = time.Duration(latest.At), now-time.Duration(latest.At)
}

// totals decodes only the cells that a mark needs. It fails while the rank is in MPI_Finalize, which is no part of its run.
func (f *LiveFile) totals(data []byte, now time.Duration) (m mark, start time.Time, ok bool) {
	s, err := sumCells(data, true, true)
	if err != nil || s.timing.start == 0 {
		return m, start, false
	}
	now -= s.timing.stopped
	for i, thread := range s.timing.threads {
		if site, err := s.site(thread.Site); err == nil {
			if isEnding(site.Function) {
				return m, start, false
			}
			if thread.Site != 0 && f.isUnchanged(thread, s.timing.threadOffsets[i]) {
				s.byThread[int(thread.Number)] += max(now-time.Duration(thread.Since), 0)
			}
		}
	}
	var all prof.Bin
	for _, spent := range s.byThread {
		all.MPI = max(all.MPI, spent)
	}
	for _, site := range s.sites {
		if isEnding(site.Function) {
			now -= site.Time
			continue
		}
		before := all.Steps()
		all.Count(&site.Site)
		for i, number := range site.Mix() {
			m.Mix[i] += uint64(number) * (all.Steps() - before)
		}
	}
	m.At, m.Mpi = int64((now - time.Duration(s.timing.start)).Truncate(markStep)), int64(all.MPI.Truncate(markStep))
	m.Calls, m.Polls, m.Bytes = all.Calls, all.Polls, all.Bytes
	return m, s.profile.Run.Start, m.At > 0
}
