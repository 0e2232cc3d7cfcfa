#!/bin/sh
# Takes the place of the C linker in build.sh. It keeps the Go runtime from starting
# when the library is loaded, and gives the library an entry point that starts it:
# monitor/internal/keeper/entry.c is the other half.
set -eu
for argument; do
	case $argument in */go.o)
		"$($GOMON_CC -print-prog-name=objcopy)" --rename-section .init_array=gomon_go_start "$argument"
		version=$(dirname "$argument")/version.c
		printf 'const char gomon_version[] = "%s";\n' "$GOMON_VERSION" >"$version"
		set -- "$@" -fPIC "$version" -Wl,--require-defined=__start_gomon_go_start,--require-defined=keeper_entry,--entry=keeper_entry \
			-Xlinker "--version-script=$(dirname "$0")/exports.map"
		;;
	esac
done
# shellcheck disable=SC2086 # the compiler may come with flags
exec $GOMON_CC "$@"
