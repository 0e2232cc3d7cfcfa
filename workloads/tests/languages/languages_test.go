package languages

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

func TestMain(m *testing.M) { mpitest.Main(m) }

func TestCPlusPlus(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		expectTour(t, mpitest.Job{MPI: mpi, Args: []string{mpitest.Compile(t, mpi, "testdata/tour.cpp")}})
	})
}

// fortranBindings lists the macros for tour.F90 that an installation can build.
func fortranBindings(mpi *mpitest.MPI) []string {
	if mpi == launch.IntelMPI {
		return []string{"MPIF_H", "USE_MPI"} // its mpi_f08 takes the array descriptors of Intel's compiler
	}
	return []string{"MPIF_H", "USE_MPI", "USE_F08"}
}

// The standard ABI has no Fortran bindings.
func TestFortran(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Except(launch.StandardABI), func(t *testing.T, mpi *mpitest.MPI) {
		for _, binding := range fortranBindings(mpi) {
			// Without interfaces, gfortran warns of every buffer that has another type.
			flags := []string{"-D" + binding, "-fallow-argument-mismatch", "-w"}
			t.Run(binding, func(t *testing.T) {
				expectTour(t, mpitest.Job{MPI: mpi, Args: []string{mpitest.Compile(t, mpi, "testdata/tour.F90", flags...)}})
			})
			t.Run(binding+" loaded late", func(t *testing.T) {
				plugin := mpitest.Compile(t, mpi, "testdata/tour.F90", append(flags, "-DPLUGIN", "-shared", "-fPIC")...)
				expectTour(t, mpitest.Job{MPI: mpi, Args: []string{mpitest.Compile(t, mpi, "testdata/host.c", "-ldl"), plugin}})
			})
		}
	})
}

// Debian builds mpi4py for Open MPI 4, whose ABI version 5 keeps.
func TestMpi4py(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Family(launch.OpenMPIFamily), func(t *testing.T, mpi *mpitest.MPI) {
		python := func(script string) mpitest.Job {
			path := filepath.Join(mpitest.Root(t), "workloads/tests/languages/testdata", script)
			job := mpitest.Job{MPI: mpi, Ranks: 2, Args: []string{"/usr/bin/python3", path}}
			if mpi == launch.OpenMPI5 {
				job.Env = []string{"LD_LIBRARY_PATH=" + launch.Conda("ompi5/lib")}
			}
			return job
		}
		expectTour(t, python("tour.py"))

		result := mpitest.Run(t, python("objects.py"))
		var letter, notice int
		if _, err := fmt.Sscan(result.Stdout, &letter, &notice); err != nil {
			t.Fatalf("the script printed %q: %v", result.Stdout, err)
		}
		// A broadcast of an object is one of its length, as an int, and one of its pickle.
		result.Phase(t, "prof/output").ExpectRows(t, fmt.Sprintf("E 0 1 %d 1; C 1 0 %d 2", letter, 4+notice))
	})
}

func TestGo(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		program := filepath.Join(t.TempDir(), "ring")
		mpitest.Run(t, mpitest.Job{
			Args: []string{"go", "build", "-o", program, "workloads/tests/languages/testdata/ring.go"},
			Env:  slices.Concat(mpi.Env, []string{"CGO_ENABLED=1", "CC=" + mpi.CC, "CGO_LDFLAGS=" + strings.Join(mpi.LinkFlags, " ")}),
			Dir:  mpitest.Root(t), Bare: true, Limit: 5 * time.Minute,
		})
		// Two runtimes that get in each other's way do so only now and then.
		for range 5 {
			result := mpitest.Run(t, mpitest.Job{MPI: mpi, Ranks: 2, Args: []string{program}})
			result.Phase(t, "prof/output").ExpectRows(t, "E 0 1 200 20; E 1 0 200 20")
		}
	})
}
