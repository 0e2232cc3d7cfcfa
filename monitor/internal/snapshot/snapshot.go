// Package snapshot reads the counters: sums for the program, and copies of a phase
// or of the run.
package snapshot

/*
#cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE -fvisibility=hidden -Wall -Wextra -Werror=implicit-function-declaration
#cgo CFLAGS: -I${SRCDIR}/../base -I${SRCDIR}/../rank -I${SRCDIR}/../store -I${SRCDIR}/../comms
*/
import "C"

import _ "gomon/monitor/internal/comms" // the layer below
