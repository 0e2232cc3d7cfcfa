package timing

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gomon/monitor/prof"
	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

// counts are calls and bytes, by function without its "MPI_".
type counts map[string][2]uint64

func expectCalls(t *testing.T, timing *prof.Timing, want counts) {
	t.Helper()
	got := counts{}
	for function, sum := range byFunction(timing) {
		got[strings.TrimPrefix(function, "MPI_")] = [2]uint64{sum.calls, sum.bytes}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestCallsAreExact(t *testing.T) {
	const n = 3000
	withAndWithoutKeeper(t, func(t *testing.T, mpi *mpitest.MPI, keeper string) {
		expectCalls(t, firstRank(t, runToProfiles(t, newJob(t, mpi, 1, "calls", "messages", keeper))), counts{
			"Isend": {n, 12 * n}, "Probe": {n}, "Recv": {n}, "Wait": {n}, "Test": {n}, "Testany": {n}, "Iprobe": {n}, "Send": {n},
			"Irecv": {n}, "Ssend": {n, 8 * n / 2}, "Waitany": {n},
			"Recv_init": {1}, "Send_init": {1, 28 * n}, "Startall": {n}, "Waitall": {n}, "Allreduce": {n},
		})
	})
}

func TestFiles(t *testing.T) {
	want := counts{"File_open": {1}, "File_set_size": {1}, "File_sync": {1}, "File_set_view": {1}, "File_close": {1}, "Wait": {10}}
	for i, form := range strings.Fields("* *_all *_at *_at_all *_shared *_ordered i* i*_all i*_at i*_at_all i*_shared *_all_begin *_at_all_begin *_ordered_begin") {
		for _, verb := range []string{"read", "write"} {
			name := "File_" + strings.Replace(form, "*", verb, 1)
			want[name] = [2]uint64{1, 4 * uint64(i+1)}
			if split, ok := strings.CutSuffix(name, "_begin"); ok {
				want[split+"_end"] = [2]uint64{1}
			}
		}
	}
	want["File_read_at"], want["File_write_at"] = [2]uint64{2, 12 + 20}, [2]uint64{2, 12}
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		expectFiles(t, newJob(t, mpi, 2, "calls", "files"), want)
	})
	// ROMIO calls MPI itself. In Open MPI it crashes on the nonblocking collectives, also without gomon.
	maps.DeleteFunc(want, func(name string, _ [2]uint64) bool {
		return strings.HasPrefix(name, "File_i") && strings.HasSuffix(name, "_all")
	})
	want["Wait"] = [2]uint64{6}
	t.Run("ROMIO", func(t *testing.T) {
		mpitest.ForEachOf(t, mpitest.Only(launch.OpenMPI), func(t *testing.T, mpi *mpitest.MPI) {
			expectFiles(t, newJob(t, mpi, 2, "calls", "fewer-files", "OMPI_MCA_io=^ompio"), want)
		})
	})
}

func expectFiles(t *testing.T, job mpitest.Job, want counts) {
	t.Helper()
	phase := mpitest.Run(t, job).Phase(t, "prof/output")
	for _, p := range phase {
		expectCalls(t, p.Timing, want)
	}
	phase.ExpectRows(t, "")
}

func TestHardStacks(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		for flag, hasTables := range map[string]bool{"-fomit-frame-pointer": true, "-fno-omit-frame-pointer": true, "-fno-asynchronous-unwind-tables": false} {
			program := mpitest.Compile(t, mpi, "testdata/stacks.c", flag, "-fno-unwind-tables")
			result := mpitest.Run(t, mpitest.Job{MPI: mpi, Args: []string{"sh", "-c", `ulimit -s $(ulimit -Hs) && exec "$0"`, program}})
			timing := firstRank(t, result)
			expectCalls(t, timing, counts{"Wait": {7}})
			// The recursion's stack is the same frame again and again.
			recursion := slices.ContainsFunc(timing.Stacks, func(s prof.Stack) bool { return len(s.Frames) > 20 && s.Frames[5] == s.Frames[20] })
			if ownClock(result)["calls"] != 7 || recursion != hasTables || (!hasTables && len(timing.Stacks) > 0) {
				t.Errorf("%s: the program printed %q, and has the stacks %v", flag, result.Stdout, timing.Stacks)
			}
		}
	})
}
