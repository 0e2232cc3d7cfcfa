// Package library knows which MPI this is, who is calling it, and where a call
// goes next.
package library

/*
#cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE -fvisibility=hidden -Wall -Wextra -Werror=implicit-function-declaration
#cgo CFLAGS: -I${SRCDIR}/../../../monitor/internal/base -I${SRCDIR}/../../../monitor/internal/rank -I${SRCDIR}/../../../monitor/internal/store -I${SRCDIR}/../../../monitor/internal/comms
#cgo CFLAGS: -I${SRCDIR}/../../../monitor/internal/snapshot -I${SRCDIR}/../../../monitor/internal/output -I${SRCDIR}/../../../monitor
#cgo CFLAGS: -I${SRCDIR}/../loader
#cgo LDFLAGS: -ldl
*/
import "C"

import _ "gomon/interpose/internal/loader" // the layer below
