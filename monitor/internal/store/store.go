// Package store keeps the counters: the arena of records, cells and memos.
package store

/*
#cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE -fvisibility=hidden -Wall -Wextra -Werror=implicit-function-declaration
#cgo CFLAGS: -I${SRCDIR}/../base -I${SRCDIR}/../rank
*/
import "C"

import _ "gomon/monitor/internal/rank" // the layer below
