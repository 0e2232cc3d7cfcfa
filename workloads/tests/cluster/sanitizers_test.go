package cluster

import (
	"strings"
	"testing"

	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

const sanitizedRing = "E 0 1 4 1; E 1 0 4 1"

// The program's defaults replace the shim's, so only the variable lets it start.
func TestAddressSanitizerOnOtherHosts(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		program := mpitest.Compile(t, mpi, "testdata/sanitized.c", "-fsanitize=address", "-DOWN_DEFAULTS")
		result := mpitest.Run(t, onCluster(t, mpi, `$MONAGG run $MPIRUN $HOSTS -n 2 sh -c "$APP overflow; echo status \$?"`,
			"APP="+program, "ASAN_OPTIONS=exitcode=42"))
		contains(t, result.Stderr, "heap-buffer-overflow")
		contains(t, result.Stdout, "status 0\n", "status 42\n")
		result.Phase(t, "prof/output").ExpectRows(t, sanitizedRing)
	})
}

// On one host, MPICH 5 reads past a buffer of its own in MPI_Init.
func TestSanitizersByHand(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Except(launch.MPICH5, launch.StandardABI), func(t *testing.T, mpi *mpitest.MPI) {
		for _, sanitizer := range []string{"address,undefined", "undefined"} {
			program := mpitest.Compile(t, mpi, "testdata/sanitized.c", "-fsanitize="+sanitizer)
			// The libraries leak. Two frames name the caller of malloc, and leave out the wrapper of MPI_Init.
			result := mpitest.Run(t, shell(t, mpi, `LD_PRELOAD=$GOMON_LIBRARY $MPIRUN -n 2 $APP`,
				"APP="+program, "ASAN_OPTIONS=exitcode=0:malloc_context_size=2:symbolize=0"))
			if strings.Contains(result.Stderr, "libgomon") || strings.Contains(result.Stderr, "runtime error") {
				t.Errorf("%s:\n%s", sanitizer, result.Stderr)
			}
			result.Phase(t, "prof/output").ExpectRows(t, sanitizedRing)
		}
	})
}
