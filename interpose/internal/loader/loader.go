// Package loader reads and rebinds loaded objects and their symbols. It
// knows no MPI.
package loader

/*
#cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE -fvisibility=hidden -Wall -Wextra -Werror=implicit-function-declaration
#cgo CFLAGS: -I${SRCDIR}/../../../monitor/internal/base -I${SRCDIR}/../../../monitor/internal/rank -I${SRCDIR}/../../../monitor/internal/store -I${SRCDIR}/../../../monitor/internal/comms
#cgo CFLAGS: -I${SRCDIR}/../../../monitor/internal/snapshot -I${SRCDIR}/../../../monitor/internal/output -I${SRCDIR}/../../../monitor
*/
import "C"

import _ "gomon/monitor" // the layer below
