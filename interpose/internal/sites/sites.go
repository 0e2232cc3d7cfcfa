// Package sites finds each call's site in the application, times the call, and works out which peer it waited for.
//
// A thread keeps a site for each return address and function. The site caches whether calls from that address are
// counted. Cells (the counters) are keyed by site number, so counting by site costs nothing extra. monitor/timer.h
// decides which calls are clocked, that is, read the clock before and after. Only a clocked call, or one during
// which the keeper's clock ticks, adds to the site's time and waits, and may have its stack sampled.
//
// Stacks are walked by gomon's own reader of .eh_frame. libgcc's would have to be loaded
// into the program, and follows a bad frame into a crash; this one reads only within the
// thread's stack. The rank resolves no symbol: it stores object, build id and offset.
package sites

/*
#cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE -fvisibility=hidden -Wall -Wextra -Werror=implicit-function-declaration
#cgo CFLAGS: -I${SRCDIR}/../../../monitor/internal/base -I${SRCDIR}/../../../monitor/internal/rank -I${SRCDIR}/../../../monitor/internal/store -I${SRCDIR}/../../../monitor/internal/comms
#cgo CFLAGS: -I${SRCDIR}/../../../monitor/internal/snapshot -I${SRCDIR}/../../../monitor/internal/output -I${SRCDIR}/../../../monitor
#cgo CFLAGS: -I${SRCDIR}/../loader -I${SRCDIR}/../library -I${SRCDIR}/../handles
*/
import "C"

import _ "gomon/interpose/internal/handles" // the layer below
