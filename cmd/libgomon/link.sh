#!/bin/sh
# Stands in for the C linker in build.sh, to tame the Go runtime for life inside
# another program. goruntime.c is the other half.
set -eu
for argument; do
	case $argument in */go.o)
		# Take the runtime's start out of the constructors, and let C reach its signal table.
		"$($GOMON_CC -print-prog-name=objcopy)" --rename-section .init_array=gomon_go_start \
			--globalize-symbol runtime.sigtable "$argument"
		set -- "$@" -Wl,--require-defined=runtime.sigtable,--require-defined=__start_gomon_go_start \
			-Xlinker "--version-script=$(dirname "$0")/exports.map"
		;;
	esac
done
# shellcheck disable=SC2086 # the compiler may come with flags
exec $GOMON_CC "$@"
