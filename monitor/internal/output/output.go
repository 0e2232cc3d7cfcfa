// Package output keeps the counter file, and hands it and snapshots to the keeper.
package output

/*
#cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE -fvisibility=hidden -Wall -Wextra -Werror=implicit-function-declaration
#cgo CFLAGS: -I${SRCDIR}/../base -I${SRCDIR}/../rank -I${SRCDIR}/../store -I${SRCDIR}/../comms
#cgo CFLAGS: -I${SRCDIR}/../snapshot -I${SRCDIR}/../earlier
*/
import "C"

import (
	_ "gomon/monitor/internal/earlier" // the layers below
	_ "gomon/monitor/internal/snapshot"
)
