package process

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gomon/monitor/prof"
	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

func run(t *testing.T, job mpitest.Job, source string, args ...string) *mpitest.Result {
	t.Helper()
	job.Args = append([]string{mpitest.Compile(t, job.MPI, "testdata/"+source, "-pthread", "-ldl")}, args...)
	return mpitest.Run(t, job)
}

func TestThreadsLoseNoCount(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		result := run(t, mpitest.Job{MPI: mpi, Ranks: 2}, "threads.c")
		// 5 waves of 2,000 rounds; in each, 4 threads send 1 to 4 bytes and then 16.
		const want = "E 0 0 740000 80000; E 1 1 740000 80000"
		whole := result.Phase(t, "prof/output")
		whole.ExpectRows(t, want)

		sum := mpitest.Counts{}
		for phase := range 6 {
			for pair, v := range result.Phase(t, fmt.Sprint("phase_", phase)).Counts("E") {
				sum.Add(pair.Letter, pair.Rank, pair.Peer, v.Bytes, v.Msgs)
			}
		}
		sum.Expect(t, mpitest.ParseCounts(t, want))

		// However the threads interleaved, both ranks know each thread's communicator by one id.
		first, second := bytesByComm(whole[0]), bytesByComm(whole[1])
		sizes := slices.Sorted(maps.Values(first))
		if !maps.Equal(first, second) || !slices.Equal(sizes, []uint64{10000, 20000, 30000, 40000, 640000}) {
			t.Errorf("bytes by communicator: %v and %v", first, second)
		}
	})
}

func TestTypeFreedDuringACall(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Family(launch.MPICHFamily), func(t *testing.T, mpi *mpitest.MPI) {
		// It is MPICH that keeps a type alive for the call, and then gives its handle to the next.
		run(t, mpitest.Job{MPI: mpi, Ranks: 2}, "freed_type.c").Phase(t, "prof/output").ExpectRows(t, "C 0 1 16 1; C 1 0 16 1")
	})
}

func bytesByComm(p *prof.Profile) map[prof.CommID]uint64 {
	bytes := map[prof.CommID]uint64{}
	for _, f := range p.Flows {
		if f.Kind == prof.P2P {
			bytes[f.Comm] += f.Bytes
		}
	}
	return bytes
}

func TestOpenMPI4HasNoSessions(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Only(launch.OpenMPI), func(t *testing.T, mpi *mpitest.MPI) {
		if !strings.Contains(run(t, mpitest.Job{MPI: mpi}, "sessions.c").Stdout, "no sessions") {
			t.Error("this Open MPI has sessions, so they should be tested")
		}
	})
}

func TestSessionsWithoutInit(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Except(launch.OpenMPI), func(t *testing.T, mpi *mpitest.MPI) {
		result := run(t, mpitest.Job{MPI: mpi, Ranks: 3}, "sessions.c")
		result.ExpectFiles(t, "prof/output.0.prof prof/output.1.prof prof/output.2.prof")
		result.Phase(t, "prof/output").ExpectRows(t, "E 2 1 7 3")

		// Not every library can start again once its last session has ended. Those
		// that can may hang or crash if their ranks are out of step, so there is one.
		if run(t, mpitest.Job{MPI: mpi, Bare: true, MayFail: true}, "sessions.c", "again").Status == 0 {
			result = run(t, mpitest.Job{MPI: mpi}, "sessions.c", "again")
			result.ExpectFiles(t, "prof/output.0.prof")
			result.Phase(t, "prof/output").ExpectRows(t, "E 0 0 15 4")
		} else {
			t.Log("no session can follow the last")
		}
	})
}

// foreignBytes sums what a rank sent to other worlds.
func foreignBytes(p *prof.Profile) (bytes uint64) {
	for i, f := range p.Flows {
		for peer := range p.Peers(&p.Flows[i]) {
			if peer == prof.Foreign && f.Kind != prof.Internal {
				bytes += f.Bytes
			}
		}
	}
	return bytes
}

// overLoopback lets worlds reach each other, which shared memory does not.
func overLoopback(mpi *mpitest.MPI) []string {
	tcp := []string{"FI_PROVIDER=tcp", "FI_TCP_IFACE=lo"}
	switch mpi {
	case launch.MPICH5, launch.StandardABI:
		return append(tcp, "MPIR_CVAR_CH4_NETMOD=ofi")
	case launch.IntelMPI:
		return append(tcp, "I_MPI_FABRICS=shm:ofi", "FI_PROVIDER_PATH="+launch.Conda("impi/lib"))
	}
	return []string{"OMPI_MCA_btl=self,vader,tcp", "OMPI_MCA_btl_tcp_if_include=lo"}
}

// The UCX device of Debian's MPICH cannot spawn.
var canSpawn = mpitest.Except(launch.MPICH)

func TestFailedSpawnCountsNothing(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Except(canSpawn...), func(t *testing.T, mpi *mpitest.MPI) {
		result := run(t, mpitest.Job{MPI: mpi, Ranks: 2}, "spawn.c")
		if !strings.Contains(result.Stdout, "cannot spawn") {
			t.Fatal("this library can spawn, so that should be tested")
		}
		result.Phase(t, "prof/output").ExpectRows(t, "")
	})
}

func TestSpawnedWorldIsForeign(t *testing.T) {
	mpitest.ForEachOf(t, canSpawn, func(t *testing.T, mpi *mpitest.MPI) {
		result := run(t, mpitest.Job{MPI: mpi, Ranks: 2, Env: overLoopback(mpi)}, "spawn.c")
		parents := result.Phase(t, "prof/output")
		parents.ExpectRows(t, "E 0 1 4 1; C 0 1 8 1")
		names, _ := filepath.Glob(filepath.Join(result.Dir, "prof/output-spawn-*.0.prof"))
		if len(names) != 1 || len(result.Files(t)) != 3 {
			t.Fatalf("the job left %q", result.Files(t))
		}
		child := result.Phase(t, strings.TrimSuffix(names[0], ".0.prof"))
		child.ExpectRows(t, "")
		got := []uint64{foreignBytes(parents[0]), foreignBytes(parents[1]), foreignBytes(child[0])}
		if want := []uint64{8 + 16, 1, 2}; !slices.Equal(got, want) {
			t.Errorf("foreign bytes %v, want %v", got, want)
		}
		if job := child[0].Run.Job; job == "" || job == parents[0].Run.Job {
			t.Errorf("the child's job is %q, and the parents' %q", job, parents[0].Run.Job)
		}
	})
}

func TestEachSpawnedWorldKeepsItsFiles(t *testing.T) {
	mpitest.ForEachOf(t, canSpawn, func(t *testing.T, mpi *mpitest.MPI) {
		result := run(t, mpitest.Job{MPI: mpi, Env: overLoopback(mpi)}, "brood.c")
		names, _ := filepath.Glob(filepath.Join(result.Dir, "prof/output-spawn-*.0.prof"))
		if len(names) != 2 {
			t.Fatalf("the job left %q", result.Files(t))
		}
		for _, name := range names {
			result.Phase(t, strings.TrimSuffix(name, ".0.prof")).ExpectRows(t, "C 0 1 0 1; C 1 0 0 1")
		}
	})
}

func TestJobIDTellsRunsApart(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		first := run(t, mpitest.Job{MPI: mpi, Ranks: 2}, "ring.c").Phase(t, "prof/output")
		second := run(t, mpitest.Job{MPI: mpi, Ranks: 2}, "ring.c").Phase(t, "prof/output")
		if id := first[0].Run.Job; id == "" || id != first[1].Run.Job || id == second[0].Run.Job {
			t.Errorf("the ranks of one run have %q and %q, and another run has %q", id, first[1].Run.Job, second[0].Run.Job)
		}
	})
}

func TestOnlySomeRanksPreloaded(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		ring := mpitest.Compile(t, mpi, "testdata/ring.c")
		result := mpitest.Run(t, mpitest.Job{MPI: mpi, Bare: true,
			Args: []string{ring, ":", "-n", "2", "env", "LD_PRELOAD=" + mpitest.Shim(t), ring}})
		result.ExpectFiles(t, "prof/output.1.prof prof/output.2.prof")
		matrix := result.Monagg(t, "matrix", "--kind", "p2p", "--format", "csv", "prof")
		if matrix.Stdout != "src,dst,bytes,msgs\n1,2,4,1\n2,0,4,1\n" || !strings.Contains(matrix.Stderr, "rank 0") {
			t.Errorf("monagg printed:\n%s%s", matrix.Stdout, matrix.Stderr)
		}
	})
}
