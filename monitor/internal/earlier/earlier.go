// Package earlier keeps the runs before this one, for a rank that has no keeper.
package earlier

/*
#cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE -fvisibility=hidden -Wall -Wextra -Werror=implicit-function-declaration
#cgo CFLAGS: -I${SRCDIR}/../base -I${SRCDIR}/../rank -I${SRCDIR}/../store
*/
import "C"

import _ "gomon/monitor/internal/store" // the layer below
