//go:build matrix

package apps

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gomon/internal/must"
	"gomon/monitor/prof"
	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

func TestMain(m *testing.M) { mpitest.Main(m) }

// besideOpenMPIsMonitor runs a job under both monitors at once, checks that they
// agree on every E and I line, and returns gomon's profiles.
func besideOpenMPIsMonitor(t *testing.T, job mpitest.Job) mpitest.Phase {
	t.Helper()
	job.MPI = launch.OpenMPI
	job.Env = slices.Concat(job.Env, launch.OpenMPIMonitor("ompi"), []string{
		"GOMON_OUTPUT=gomon", "OMP_NUM_THREADS=1", "OPENBLAS_NUM_THREADS=1",
		// It counts the pieces of a linear all-to-all as E, so ask for pairwise ones.
		"OMPI_MCA_coll_tuned_use_dynamic_rules=1",
		"OMPI_MCA_coll_tuned_alltoall_algorithm=2", "OMPI_MCA_coll_tuned_alltoallv_algorithm=2",
	})
	result := mpitest.Run(t, job)
	if warnings := result.Warnings(); len(warnings) > 0 {
		t.Errorf("the shim warned: %q", warnings)
	}
	ours, theirs := result.Phase(t, "gomon"), result.Phase(t, "ompi")
	ours.Counts("EI").Expect(t, theirs.Counts("EI"))
	if sent := total(ours, "E"); sent.Msgs == 0 {
		t.Error("the application sent nothing")
	} else {
		t.Logf("E: %+v; I: %+v", sent, total(ours, "I"))
	}
	return ours
}

func total(phase mpitest.Phase, letters string) (sum prof.Volume) {
	for _, v := range phase.Counts(letters) {
		sum.Add(v)
	}
	return sum
}

func TestLAMMPS(t *testing.T) {
	phase := besideOpenMPIsMonitor(t, mpitest.Job{Ranks: 8, Args: []string{"lmp", "-in", "/usr/share/lammps/examples/melt/in.melt"}})
	if got, want := total(phase, "E"), (prof.Volume{Bytes: 184_173_408, Msgs: 25_344}); got != want {
		t.Errorf("sent %+v, want %+v", got, want)
	}
}

// The first 80 collectives read the input and build the lattice; no atom moves between ranks until later.
func TestLAMMPSSetUpIsAPhaseOfItsOwn(t *testing.T) {
	result := mpitest.Run(t, mpitest.Job{MPI: launch.OpenMPI, Ranks: 4, Env: []string{"GOMON_EVERY=80"},
		Args: []string{"lmp", "-in", "/usr/share/lammps/examples/melt/in.melt"}})
	setUp, loop := result.Phase(t, "prof/phase_1"), result.Phase(t, "prof/phase_2")
	if total(setUp, "E").Msgs != 0 || total(setUp, "C").Msgs == 0 || total(loop, "E").Msgs == 0 {
		t.Errorf("the set-up sent %+v, and the loop %+v", total(setUp, "E"), total(loop, "E"))
	}
	sum := mpitest.Counts{}
	for _, phase := range []mpitest.Phase{setUp, loop, result.Phase(t, "prof/phase_3")} {
		for pair, v := range phase.Counts("EISRC") {
			sum.Add(pair.Letter, pair.Rank, pair.Peer, v.Bytes, v.Msgs)
		}
	}
	sum.Expect(t, result.Phase(t, "prof/output").Counts("EISRC"))
}

func TestGROMACS(t *testing.T) {
	dir, input := t.TempDir(), filepath.Join(mpitest.Root(t), "workloads/tests/apps/testdata/water")
	for _, args := range [][]string{
		{"gmx", "genconf", "-f", "/usr/share/gromacs/top/spc216.gro", "-nbox", "2", "-o", "conf.gro"},
		{"gmx", "grompp", "-f", input + ".mdp", "-p", input + ".top"},
	} {
		mpitest.Run(t, mpitest.Job{Args: args, Dir: dir, Bare: true})
	}
	// Four ranks share the particles, and two the mesh.
	besideOpenMPIsMonitor(t, mpitest.Job{Ranks: 6, Dir: dir, Args: strings.Fields("gmx_mpi mdrun -npme 2 -ntomp 1 -notunepme -pin off")})
}

// MUMPS calls MPI from Fortran. It solves a Poisson problem on a square grid.
func TestMUMPS(t *testing.T) {
	const side, unknowns = 60, 60 * 60
	var entries []string
	for i := 1; i <= unknowns; i++ {
		entries = append(entries, fmt.Sprintln(i, i, 4))
		for _, j := range []int{i + 1, i + side} {
			if j <= unknowns && (j != i+1 || i%side != 0) {
				entries = append(entries, fmt.Sprintln(i, j, -1), fmt.Sprintln(j, i, -1))
			}
		}
	}
	problem := fmt.Sprintf("%d\n%d\n%s%s", unknowns, len(entries), strings.Join(entries, ""), strings.Repeat("1\n", unknowns))
	besideOpenMPIsMonitor(t, mpitest.Job{Ranks: 4, Args: []string{"/usr/lib/mumps/dsimpletest"}, Stdin: problem})
}

// ScaLAPACK sends derived datatypes, on grids that it makes and frees.
func TestScaLAPACK(t *testing.T) {
	programs, _ := filepath.Glob("/usr/lib/*/scalapack/openmpi-tests/xdlu")
	if len(programs) != 1 {
		t.Fatalf("want ScaLAPACK's test of LU, found %q", programs)
	}
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "LU.dat"), []byte(must.Read(t, filepath.Dir(programs[0])+"/LU.dat")), 0o666); err != nil {
		t.Fatal(err)
	}
	besideOpenMPIsMonitor(t, mpitest.Job{Ranks: 4, Args: programs, Dir: dir})
}

func TestIntelMPIBenchmarks(t *testing.T) {
	const ranks, iterations, size = 3, 7, 1 << 10
	// IMB goes through its iterations twice, for an empty message and for a full one.
	const msgs, bytes = 4 * iterations, 2 * iterations * size
	options := fmt.Sprintf("PingPong Sendrecv Exchange Bcast Allgather Alltoall -npmin %d -iter %d "+
		"-msglog 10:10 -iter_policy off -warm_up off -root_shift off", ranks, iterations)
	phase := mpitest.Run(t, mpitest.Job{
		MPI: launch.IntelMPI, Ranks: ranks, Args: append([]string{launch.Conda("impi/bin/IMB-MPI1")}, strings.Fields(options)...),
	}).Phase(t, "prof/output")

	want := mpitest.Counts{}
	want.Add('E', 0, 1, bytes, msgs) // PingPong
	want.Add('E', 1, 0, bytes, msgs)
	want.Add('E', 1, 0, 4, 1) // PingPong leaves a rank out, so each tells rank 0 its place
	want.Add('E', 2, 0, 4, 1)
	for rank, profile := range phase {
		want.Add('E', rank, (rank+1)%ranks, 2*bytes, 2*msgs)   // Sendrecv and Exchange
		want.Add('E', rank, (rank+ranks-1)%ranks, bytes, msgs) // Exchange
		for _, function := range []string{"MPI_Bcast", "MPI_Allgather", "MPI_Alltoall"} {
			call := prof.Call{Function: function, Calls: msgs, Bytes: (ranks - 1) * bytes}
			if function == "MPI_Bcast" && rank != 0 {
				call.Bytes = 0
			}
			if !slices.Contains(profile.Calls, call) {
				t.Errorf("rank %d: want %+v among %+v", rank, call, profile.Calls)
			}
		}
	}
	phase.Counts("E").Expect(t, want)
}
