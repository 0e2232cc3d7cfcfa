package keeper

// #include "layout.h"
import "C"

import (
	"os"
	"time"
	"unsafe"
)

// glance tells from one word of a counter file that its rank gets on, which
// spares most of the work of decoding it every second.
type glance struct {
	progressAt int64 // the offset of that word in the first thread's record, once it is found
}

// seesProgress is false if that thread has made none lately, or the file does not tell.
func (g *glance) seesProgress(path string, within time.Duration) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // only read from
	if g.progressAt == 0 {
		data, _ := (&liveFile{file: file}).read() // with no data, it has no thread
		for r := range records(data) {
			if r.kind == C.RECORD_THREAD {
				g.progressAt = int64(r.offset) + int64(unsafe.Offsetof(C.struct_thread_record{}.progress))
				break
			}
		}
	}
	var progress time.Duration
	if _, err := file.ReadAt(bytesOf(&progress), g.progressAt); err != nil || g.progressAt == 0 {
		return false
	}
	return (uptime() - progress).Abs() < within // a rank may have a clock of its own
}
