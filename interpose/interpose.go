package interpose

/*
#cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE -fvisibility=hidden -Wall -Wextra -Werror=implicit-function-declaration
#cgo CFLAGS: -I${SRCDIR}/../monitor/internal/base -I${SRCDIR}/../monitor/internal/rank -I${SRCDIR}/../monitor/internal/store -I${SRCDIR}/../monitor/internal/comms
#cgo CFLAGS: -I${SRCDIR}/../monitor/internal/snapshot -I${SRCDIR}/../monitor/internal/output -I${SRCDIR}/../monitor
#cgo CFLAGS: -I${SRCDIR}/internal/loader -I${SRCDIR}/internal/library -I${SRCDIR}/internal/handles -I${SRCDIR}/internal/sites
#cgo CFLAGS: -I${SRCDIR}/internal/count -I${SRCDIR}/internal/mpit
*/
import "C"

import _ "gomon/interpose/internal/mpit" // the layer below

//go:generate go run ./gen
