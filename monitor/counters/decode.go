package counters

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"gomon/monitor/prof"
)

// Magic is how every counter file starts.
const Magic = "GOMONCTR"

// Version is the newest layout. Decode also knows every earlier one.
const Version = 3

const (
	headerSize    = 64
	recordAlign   = 64
	recordHeader  = 8
	spanSize      = 12
	cellSize      = 32
	maxWorldSize  = 1 << 24
	maxFullSize   = 1 << 18 // whatever GOMON_FORMAT says: beyond it, a profile's C lines are 10 MB and more
	runStrings    = 11
	commNameStart = 24
)

const (
	recordPad = iota + 1
	recordRun
	recordFunctions
	recordGroup
	recordComm
	recordCells
	recordPhase
	recordOpenPhase
	_
	recordObject
	recordSite
	recordThread
	recordRequests
	recordCommState
	recordTimer
	recordSpool
)

var le = binary.LittleEndian

func int32At(data []byte, offset int) int { return int(int32(le.Uint32(data[offset:]))) }

func timeAt(data []byte, offset int) time.Time {
	return time.Unix(0, int64(le.Uint64(data[offset:]))).UTC().Truncate(time.Microsecond)
}

// decoder holds the records that cells refer to.
type decoder struct {
	profile   prof.Profile
	functions []string
	groups    table[group]
	comms     table[comm]
	timing    timingRecords
	state     stateRecords
	hasRun    bool
	live      bool // the rank went on counting while the file was read
}

// Decode checks a counter file and returns its profile, normalized. The file of
// a rank that has not finished gives the whole run so far, with the flag
// CutShort; it does not tell when that ended, so Phase.End is the start of its
// last timed call, or else Phase.Begin.
// If it counted for communicators that never reached the file, it is also Lossy.
func Decode(data []byte) (*prof.Profile, error) { return decode(data, false) }

func decode(data []byte, live bool) (*prof.Profile, error) {
	d := decoder{live: live}
	d.groups.parsed, d.comms.parsed = map[int]*group{}, map[int]*comm{}
	used, err := d.header(data, int64(len(data)))
	if err != nil {
		return nil, err
	}
	// A block of cells can be older than the communicators that it counts for.
	if err := eachRecord(data[:used], d.describe); err != nil {
		return nil, err
	}
	if !d.hasRun {
		return nil, errors.New("damaged counter file: it does not describe its run")
	}
	sums := newSums(&d)
	if err := eachRecord(data[:used], sums.addBlock); err != nil {
		return nil, err
	}
	if err := sums.finish(); err != nil {
		return nil, fmt.Errorf("damaged counter file: %w", err)
	}
	// A call and its messages can fall on either side of a phase's start, or of a live reading.
	if p := &d.profile; p.Phase.Index == 0 && !live && sentTooLittle(p) {
		p.Phase.Flags |= prof.WireIncomplete
	}
	return &d.profile, nil
}

func (d *decoder) header(data []byte, fileSize int64) (used int, err error) {
	if IsEmpty(data) {
		return 0, ErrEmpty
	}
	if len(data) < headerSize || !bytes.HasPrefix(data, []byte(Magic)) {
		return 0, errors.New("not a gomon counter file, or one cut off in its header")
	}
	if version := le.Uint32(data[8:]); version < 1 || version > Version {
		return 0, fmt.Errorf("counter file of version %d; this gomon reads up to version %d", version, Version)
	}
	p := &d.profile
	p.Version = prof.FormatVersion
	p.Phase.Flags = prof.Flags(le.Uint32(data[12:]))
	p.Observed = prof.Kinds(le.Uint32(data[16:]))
	p.Rank, p.Run.Size, p.Run.PID = int32At(data, 20), int32At(data, 24), int32At(data, pidOffset)
	p.Run.Start = timeAt(data, 32)
	p.Phase.Begin, p.Phase.End = p.Run.Start, p.Run.Start
	if p.Rank < 0 || p.Rank >= p.Run.Size || p.Run.Size > maxWorldSize {
		return 0, fmt.Errorf("damaged counter file: rank %d of %d", p.Rank, p.Run.Size)
	}
	if p.Run.PID < 0 || p.Phase.Flags&^prof.Overflow >= prof.Numbered<<1 || p.Observed >= 1<<prof.NumKinds {
		return 0, errors.New("damaged counter file: its header has an impossible process id, flag or kind")
	}
	if p.Run.Size > maxFullSize {
		p.Phase.Flags |= prof.Compact
	}
	d.timing.start = int64(le.Uint64(data[48:]))
	d.state.hasCancelled, d.state.isThreaded = le.Uint32(data[56:]) != 0, le.Uint32(data[60:]) != 0
	length := le.Uint64(data[40:])
	if length < headerSize || length > uint64(fileSize) || length%recordAlign != 0 {
		return 0, fmt.Errorf("damaged or truncated counter file: it has %d bytes and claims %d", fileSize, length)
	}
	return int(length), nil
}

func eachRecord(data []byte, visit func(kind uint32, record []byte) error) error {
	for at := headerSize; at < len(data); {
		size := int(le.Uint32(data[at+4:]))
		if size == 0 || size%recordAlign != 0 || size > len(data)-at {
			return fmt.Errorf("damaged counter file: byte %d: a record of %d bytes", at, size)
		}
		if err := visit(le.Uint32(data[at:]), data[at:at+size]); err != nil {
			return fmt.Errorf("damaged counter file: byte %d: %w", at, err)
		}
		at += size
	}
	return nil
}

func (d *decoder) describe(kind uint32, record []byte) error {
	p := &d.profile
	switch kind {
	case recordPad, recordCells, recordSpool:
	case recordRun:
		s := firstStrings(record[recordHeader:], runStrings)
		p.Run.Job, p.Run.Host, p.Run.Command, p.Run.Library, p.Run.Tool, p.Phase.Prefix = s[0], s[1], s[2], s[3], s[4], s[5]
		p.Run.SlurmJob, p.Run.SlurmTask, p.Run.SlurmStep, p.Run.SlurmRestart, p.Run.Launch = s[6], s[7], s[8], s[9], s[10]
		d.hasRun = true
	case recordFunctions:
		return d.addFunctions(record[recordHeader:])
	case recordGroup:
		d.groups.add(record)
	case recordComm:
		return d.addComm(record)
	case recordPhase:
		p.Phase.Index = int(le.Uint32(record[8:]))
		p.Phase.Begin, p.Phase.End = timeAt(record, 16), timeAt(record, 24)
		s := firstStrings(record[32:], 2)
		p.Phase.Prefix, p.Phase.Name = s[0], s[1]
	case recordObject:
		s := firstStrings(record[recordHeader:], 2)
		d.timing.objects = append(d.timing.objects, prof.Object{Path: s[0], ID: s[1]})
	case recordSite:
		d.timing.sites = append(d.timing.sites, record)
	case recordThread:
		d.timing.threads = append(d.timing.threads, record)
	case recordOpenPhase:
		d.state.isPaused = le.Uint32(record[16:])%2 == 1
	case recordRequests:
		d.state.requests = record
	case recordCommState:
		d.state.comms = append(d.state.comms, record)
	case recordTimer:
		return d.timing.addTimer(record)
	case 0:
		return errors.New("a record has no type")
	default: // of a later release
	}
	return nil
}

// firstStrings returns n strings, each ended by a NUL or by the end of data.
func firstStrings(data []byte, n int) []string {
	list := make([]string, n)
	for i := range list {
		var text []byte
		text, data, _ = bytes.Cut(data, []byte{0})
		list[i] = string(text)
	}
	return list
}

func (d *decoder) addFunctions(data []byte) error {
	for name := range bytes.SplitSeq(bytes.TrimRight(data, "\x00"), []byte{0}) {
		if len(name) == 0 || bytes.ContainsFunc(name, func(r rune) bool { return r <= ' ' || r > '~' }) {
			return fmt.Errorf("%q is not the name of a function", name)
		}
		d.functions = append(d.functions, string(name))
	}
	return nil
}
