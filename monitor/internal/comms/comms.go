// Package comms gives groups and communicators their records, and an identity that
// all members share. It also counts the traffic that the limits leave without a cell.
package comms

/*
#cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE -fvisibility=hidden -Wall -Wextra -Werror=implicit-function-declaration
#cgo CFLAGS: -I${SRCDIR}/../base -I${SRCDIR}/../rank -I${SRCDIR}/../store
*/
import "C"

import _ "gomon/monitor/internal/store" // the layer below
