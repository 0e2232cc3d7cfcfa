package keeper

// #include "layout.h"
import "C"

import (
	"errors"
	"iter"
	"os"
	"runtime/debug"
	"sync/atomic"
	"syscall"
	"unsafe"

	"gomon/monitor/counters"
)

var errDamaged = errors.New("the counter file is damaged")

// liveFile is the counter file of a rank that may be counting in it.
type liveFile struct {
	file    *os.File
	mapping []byte // of its start, for the record that both sides change
	open    *C.struct_open_phase_record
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
	for r := range records(data) {
		if r.kind == C.RECORD_OPEN_PHASE && at[C.struct_open_phase_record](r.data) != nil {
			if f.mapping, err = syscall.Mmap(int(file.Fd()), 0, r.offset+len(r.data), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED); err != nil {
				return nil, err
			}
			f.open = at[C.struct_open_phase_record](f.mapping[r.offset:])
			return f, nil
		}
	}
	return nil, errDamaged
}

func (f *liveFile) close() {
	_ = syscall.Munmap(f.mapping) // it is a mapping
	closeAll([]*os.File{f.file})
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

func (f *liveFile) isLocked() (bool, error) {
	err := syscall.Flock(int(f.file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return true, nil
	}
	return false, err
}

// touch runs a use of the mapping. If someone has truncated the file, that
// use ends there: the keeper has other ranks to serve.
func touch(use func()) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() { _ = recover() }()
	use()
}

func word(field *C.uint64_t) *uint64 { return (*uint64)(unsafe.Pointer(field)) }

func load(field *C.uint64_t) (value uint64) {
	touch(func() { value = atomic.LoadUint64(word(field)) })
	return value
}

func swap(field *C.uint64_t, old, value uint64) (swapped bool) {
	touch(func() { swapped = atomic.CompareAndSwapUint64(word(field), old, value) })
	return swapped
}

// isKept is false once the rank has given up on this keeper.
func (f *liveFile) isKept() bool { return load(&f.open.kept) != 0 }
