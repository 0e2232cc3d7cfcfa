// Package count sizes each call, and Open MPI's internal messages.
//
// Open MPI sends everything through an exported table of functions, mca_pml. After
// MPI_Init, pml.c hooks the entries that send, on the releases whose table it knows. The
// thread-local send_is_pending (frame.h) tells the application's own message from the library's.
//
// MPI_Compare_and_swap counts one element each way: as in Open MPI's monitor, its compare value
// is taken for part of the request header, like the displacement. With MPI_NO_OP the standard
// ignores the origin buffer, so an accumulating fetch counts as a get.
package count

/*
#cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE -fvisibility=hidden -Wall -Wextra -Werror=implicit-function-declaration
#cgo CFLAGS: -I${SRCDIR}/../../../monitor/internal/base -I${SRCDIR}/../../../monitor/internal/rank -I${SRCDIR}/../../../monitor/internal/store -I${SRCDIR}/../../../monitor/internal/comms
#cgo CFLAGS: -I${SRCDIR}/../../../monitor/internal/snapshot -I${SRCDIR}/../../../monitor/internal/output -I${SRCDIR}/../../../monitor
#cgo CFLAGS: -I${SRCDIR}/../loader -I${SRCDIR}/../library -I${SRCDIR}/../handles -I${SRCDIR}/../sites
*/
import "C"

import _ "gomon/interpose/internal/sites" // the layer below
