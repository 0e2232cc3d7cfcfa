#!/bin/sh
# Usage: sysroot.sh FOLDER GOARCH
# Prints the path of a glibc 2.17 for build.sh's SYSROOT. The first call fetches
# it from conda-forge into FOLDER. Without micromamba it prints nothing.
set -eu
case $2 in
amd64) package=sysroot_linux-64 triple=x86_64-conda-linux-gnu ;;
arm64) package=sysroot_linux-aarch64 triple=aarch64-conda-linux-gnu ;;
*) echo "gomon is built for amd64 and arm64, not for $2." >&2 && exit 1 ;;
esac
prefix=$(realpath -m "$1/$2")

# A fetch that was cut short leaves no mark, and is made again.
if [ ! -e "$prefix/complete" ]; then
	if ! command -v micromamba >/dev/null; then
		echo "Without micromamba to fetch glibc 2.17, the library is built against this system's." >&2
		exit 0
	fi
	echo "Installing glibc 2.17 into $prefix" >&2
	rm -rf "$prefix"
	if ! micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$package=2.17" >&2; then
		echo "Could not fetch glibc 2.17. To build against this system's, add SYSROOT= to the command." >&2
		exit 1
	fi
	touch "$prefix/complete"
fi
echo "$prefix/$triple/sysroot"
