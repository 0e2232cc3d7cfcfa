package monitor

/*
#cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE -fvisibility=hidden -Wall -Wextra -Werror=implicit-function-declaration
#cgo CFLAGS: -I${SRCDIR}/internal/base -I${SRCDIR}/internal/rank -I${SRCDIR}/internal/store -I${SRCDIR}/internal/comms
#cgo CFLAGS: -I${SRCDIR}/internal/snapshot -I${SRCDIR}/internal/output
*/
import "C"

import (
	_ "gomon/monitor/internal/keeper" // what runs when the library is run as a program
	_ "gomon/monitor/internal/output" // the layer below
)
