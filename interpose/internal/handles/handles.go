// Package handles remembers what communicators, windows and datatypes stand for.
//
// Making a communicator other than a duplicate costs a translation of its members to world
// ranks. Open MPI searches the whole world for each, so translate.c guesses that members
// follow at even steps and has the library confirm that against a small group. Only
// irregular members cost a search.
package handles

/*
#cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE -fvisibility=hidden -Wall -Wextra -Werror=implicit-function-declaration
#cgo CFLAGS: -I${SRCDIR}/../../../monitor/internal/base -I${SRCDIR}/../../../monitor/internal/rank -I${SRCDIR}/../../../monitor/internal/store -I${SRCDIR}/../../../monitor/internal/comms
#cgo CFLAGS: -I${SRCDIR}/../../../monitor/internal/snapshot -I${SRCDIR}/../../../monitor/internal/output -I${SRCDIR}/../../../monitor
#cgo CFLAGS: -I${SRCDIR}/../loader -I${SRCDIR}/../library
*/
import "C"

import _ "gomon/interpose/internal/library" // the layer below
