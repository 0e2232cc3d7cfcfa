// Package sites knows where each call comes from, times it, and works out whom it
// waited for.
//
// A thread keeps a site for each return address and function. It holds the wrapper's
// verdict on that caller, and its number takes the function's place in the keys of cells,
// so a site's calls and bytes cost no further counting. A site is armed while the
// keeper's clock word is the one that it last saw: a call then only notes the site in the
// thread's record, and compares the word again. All else, from exact timing to the walk of
// the stack, happens when that comparison fails. The word's low half is a robust futex, so
// the keeper's death changes it too. docs/time.md has the rules.
//
// Stacks are walked by gomon's own reader of .eh_frame. libgcc's would have to be loaded
// into the program, and follows a bad frame into a crash; this one reads only within the
// thread's stack. The rank resolves no symbol: it stores object, build id and offset.
//
// To see which requests are open, gomon polls them with MPI_Request_get_status until one
// peer is left, or for 25 ms, and then makes the real call; peers that are still awaited by
// then share the rest evenly. It polls only requests that it saw being made. On MPICH that
// call would report a failed request to the world's error handler, so there gomon stops
// polling once the program sets any communicator's handler. Open MPI's MPI_Waitall loses
// the error of a persistent receive that failed before the call, if it has statuses to fill
// in. So with such a receive gomon polls only if the program ignores the statuses, and does
// not learn the sender of a receive from any source.
package sites

/*
#cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE -fvisibility=hidden -Wall -Wextra -Werror=implicit-function-declaration
#cgo CFLAGS: -I${SRCDIR}/../../../monitor/internal/base -I${SRCDIR}/../../../monitor/internal/rank -I${SRCDIR}/../../../monitor/internal/store -I${SRCDIR}/../../../monitor/internal/comms
#cgo CFLAGS: -I${SRCDIR}/../../../monitor/internal/snapshot -I${SRCDIR}/../../../monitor/internal/output -I${SRCDIR}/../../../monitor
#cgo CFLAGS: -I${SRCDIR}/../loader -I${SRCDIR}/../library -I${SRCDIR}/../handles
*/
import "C"

import _ "gomon/interpose/internal/handles" // the layer below
