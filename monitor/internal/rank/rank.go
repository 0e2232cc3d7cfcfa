// Package rank knows who this rank is, what the user asked of it, and how to warn.
package rank

/*
#cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE -fvisibility=hidden -Wall -Wextra -Werror=implicit-function-declaration
#cgo CFLAGS: -I${SRCDIR}/../base
*/
import "C"

import _ "gomon/monitor/internal/base" // the layer below
