package keeper

// #include "layout.h"
import "C"

import (
	"errors"
	"iter"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"gomon/monitor/counters"
)

var errDamaged = errors.New("the counter file is damaged")

type (
	openPhase   = C.struct_open_phase_record
	timerRecord = C.struct_timer_record
)

// liveFile is the counter file of a rank that may be counting in it.
type liveFile struct {
	file *os.File

	mu      sync.Mutex // keeps the mapping while it is in use
	mapping []byte     // of its start, for the records that both sides change; nil once closed
	open    *openPhase
	timer   *timerRecord
}

// at views the start of data, which is aligned as records are, as a T; nil if it is too short.
func at[T any](data []byte) *T {
	var value *T
	if uintptr(len(data)) >= unsafe.Sizeof(*value) {
		value = (*T)(unsafe.Pointer(unsafe.SliceData(data)))
	}
	return value
}

// record is a record of a counter file, from its type on.
type record struct {
	kind   uint32
	offset int
	data   []byte
}

// records stops at one that is not whole, and leaves it to counters.Decode to say so.
func records(data []byte) iter.Seq[record] {
	return func(yield func(record) bool) {
		for offset := C.sizeof_struct_header; offset+C.RECORD_ALIGN <= len(data); {
			head := at[C.struct_record](data[offset:])
			size := int(head.size)
			if size == 0 || size%C.RECORD_ALIGN != 0 || size > len(data)-offset || !yield(record{uint32(head._type), offset, data[offset : offset+size]}) {
				return
			}
			offset += size
		}
	}
}

func openLive(file *os.File) (*liveFile, error) {
	f := &liveFile{file: file}
	data, err := f.read()
	if err != nil {
		return nil, err
	}
	timerAt := 0
	for r := range records(data) {
		if r.kind == C.RECORD_TIMER {
			timerAt = r.offset
		}
		if r.kind == C.RECORD_OPEN_PHASE && at[openPhase](r.data) != nil && timerAt > 0 {
			if f.mapping, err = syscall.Mmap(int(file.Fd()), 0, r.offset+len(r.data), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED); err != nil {
				return nil, err
			}
			f.open, f.timer = at[openPhase](f.mapping[r.offset:]), at[timerRecord](f.mapping[timerAt:])
			return f, nil
		}
	}
	return nil, errDamaged
}

func (f *liveFile) close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	_ = syscall.Munmap(f.mapping) // it is a mapping
	f.mapping = nil
	closeAll([]*os.File{f.file})
}

// size is 0 if it cannot be told; read then says why.
func (f *liveFile) size() int64 {
	var header C.struct_header
	_, _ = f.file.ReadAt(bytesOf(&header), 0)
	return int64(min(header.used, counters.MaxSize))
}

// read takes the header first, since all that it counts as used is complete.
func (f *liveFile) read() ([]byte, error) {
	var header C.struct_header
	if _, err := f.file.ReadAt(bytesOf(&header), 0); err != nil {
		return nil, err
	}
	info, err := f.file.Stat()
	if err != nil {
		return nil, err
	}
	if header.used < C.sizeof_struct_header || uint64(header.used) > uint64(min(info.Size(), counters.MaxSize)) {
		return nil, errDamaged
	}
	data := make([]byte, header.used)
	_, err = f.file.ReadAt(data[copy(data, bytesOf(&header)):], C.sizeof_struct_header)
	return data, err
}

// duplicate returns another descriptor that holds the same shared lock, or nil.
func (f *liveFile) duplicate() *os.File {
	fd, err := syscall.Dup(int(f.file.Fd()))
	if err != nil {
		return nil
	}
	_ = syscall.Flock(fd, syscall.LOCK_SH|syscall.LOCK_NB) // a rank that has finished may still hold its own
	return os.NewFile(uintptr(fd), f.file.Name())
}

// touch runs a use of the mapping. If someone has truncated the file, that use ends there:
// the keeper has other ranks to serve. Even taking a field's address is a use, since Go probes the pointer.
func (f *liveFile) touch(use func(open *openPhase)) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.mapping != nil {
		use(f.open)
	}
}

func word(field *C.uint64_t) *uint64 { return (*uint64)(unsafe.Pointer(field)) }

func signedWord(field *C.int64_t) *int64 { return (*int64)(unsafe.Pointer(field)) }

// lastReading returns the uptime at which the rank last read its stopwatch.
func (f *liveFile) lastReading() (at time.Duration) {
	f.touch(func(*openPhase) { at = time.Duration(atomic.LoadInt64(signedWord(&f.timer.last_reading))) })
	return at
}

func (f *liveFile) addStopped(more time.Duration) {
	f.touch(func(*openPhase) { atomic.AddInt64(signedWord(&f.timer.lapses.stopped), int64(more)) })
}

func (f *liveFile) state() (state uint64) {
	f.touch(func(open *openPhase) { state = atomic.LoadUint64(word(&open.state)) })
	return state
}

func (f *liveFile) swapState(old, state uint64) (swapped bool) {
	f.touch(func(open *openPhase) { swapped = atomic.CompareAndSwapUint64(word(&open.state), old, state) })
	return swapped
}

// isKept is false once the rank has given up on this keeper, or needs it no more.
func (f *liveFile) isKept() (kept bool) {
	f.touch(func(open *openPhase) { kept = atomic.LoadUint64(word(&open.kept)) != 0 })
	return kept
}
