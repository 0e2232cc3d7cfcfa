#!/bin/sh
# Builds the shim, which needs no MPI: build.sh OUTPUT.so [VERSION]
# SHIM_FLAGS go to the C compiler and to the linker. SYSROOT names a tree with
# the glibc to build against, which is then the oldest that the shim runs on.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
output=$(realpath -m "$1")
if [ -n "${SYSROOT:-}" ]; then
	sysroot=$(realpath -e "$SYSROOT")
	# Debian's gcc finds the system's own libraries and start files before a sysroot's, but for -B.
	SHIM_FLAGS="${SHIM_FLAGS:-} '--sysroot=$sysroot' '-B$sysroot/usr/lib64' '-L$sysroot/usr/lib64'"
	# Likewise its cross compilers, with the headers.
	CGO_CFLAGS="${CGO_CFLAGS:-} '-isystem$sysroot/usr/include'"
fi
cd "$here/../.."

# Go's build cache sees neither another package's headers nor the link step's files.
inputs=$(cat monitor/*.h monitor/internal/*/*.h interpose/internal/*/*.h "$here/link.sh" "$here/exports.map" | cksum | tr ' ' _)
export CGO_ENABLED=1 CGO_CFLAGS="-O2 -g1 ${CGO_CFLAGS:-} ${SHIM_FLAGS:-} -DGOMON_INPUTS=$inputs"
export CGO_LDFLAGS="${CGO_LDFLAGS:-} ${SHIM_FLAGS:-}"
GOMON_CC=$(go env CC) GOMON_VERSION=${2:-unknown}
export GOMON_CC GOMON_VERSION
# link.sh puts the version in, so that a new one compiles nothing. -X only tells Go to link again.
go build -buildmode=c-shared -trimpath -o "$output" \
	-ldflags "-w -X 'main.version=$GOMON_VERSION' -extld '$here/link.sh'" ./cmd/libgomon
rm -f "${output%.so}.h"
GOARCH=$(go env GOHOSTARCH) CGO_ENABLED=0 go run ./cmd/libgomon/loosen "$output"
