// Package interpose is the part of gomon that faces MPI: the wrappers, the
// rules that size each call, and what is remembered of MPI's handles.
//
// It is all C, since it runs inside every MPI call, and it includes no mpi.h,
// so that one build serves every library. build.sh links it into libgomon.so.
package interpose

/*
#cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE -fvisibility=hidden -Wall -Wextra -I${SRCDIR}/../monitor
#cgo LDFLAGS: -ldl
*/
import "C"

import _ "gomon/monitor" // the counters that the C code calls

//go:generate go run ./gen
