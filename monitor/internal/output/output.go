// Package output keeps the counter file, and stores snapshots as profiles.
package output

/*
#cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE -fvisibility=hidden -Wall -Wextra -Werror=implicit-function-declaration
#cgo CFLAGS: -I${SRCDIR}/../base -I${SRCDIR}/../rank -I${SRCDIR}/../store
#cgo LDFLAGS: -lm
#include <stdlib.h>
*/
import "C"

import (
	"time"
	"unsafe"

	"gomon/monitor/counters"
	_ "gomon/monitor/internal/store" // the layer below
	"gomon/monitor/prof"
)

// gomonSettle returns once the runtime is up. The first timer makes Go open
// its poller, which is fatal without descriptors: do it while C has just
// found some to be free.
//
//export gomonSettle
func gomonSettle() { time.Sleep(time.Microsecond) }

// gomonRender returns the text of a snapshot in C memory, or nil.
//
//export gomonRender
func gomonRender(snapshot unsafe.Pointer, size C.size_t, length *C.size_t) (result *C.char) {
	// A panic would end the application. C keeps the raw counters instead.
	defer func() { _ = recover() }()

	profile, err := counters.Decode(unsafe.Slice((*byte)(snapshot), size))
	if err != nil {
		return nil
	}
	text := prof.Marshal(profile)
	*length = C.size_t(len(text))
	// Unlike C.malloc, C.calloc reports failure instead of ending the process.
	memory := C.calloc(*length, 1)
	if memory != nil {
		copy(unsafe.Slice((*byte)(memory), len(text)), text)
	}
	return (*C.char)(memory)
}
