#!/bin/sh
# Builds the shim, which needs no MPI: build.sh OUTPUT.so [VERSION]
# SHIM_FLAGS go to the C compiler and to the linker.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
output=$(realpath -m "$1")
cd "$here/.."

# Go's build cache sees neither another package's headers nor the link step's files.
inputs=$(cat monitor/*.h interpose/link.sh interpose/exports.map | cksum | tr ' ' _)
export CGO_ENABLED=1 CGO_CFLAGS="-O2 -g1 ${CGO_CFLAGS:-} ${SHIM_FLAGS:-} -DGOMON_INPUTS=$inputs -DGOMON_VERSION=\"${2:-unknown}\""
export CGO_LDFLAGS="${CGO_LDFLAGS:-} ${SHIM_FLAGS:-}"
GOMON_CC=$(go env CC)
export GOMON_CC
go build -buildmode=c-shared -trimpath -o "$output" \
	-ldflags "-w -extld '$here/link.sh'" ./cmd/libgomon
rm -f "${output%.so}.h"
