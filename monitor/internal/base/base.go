// Package base holds what all of the shim uses: hashes, lock-free maps and system
// calls that the application never notices.
package base

/*
#cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE -fvisibility=hidden -Wall -Wextra -Werror=implicit-function-declaration
*/
import "C"
