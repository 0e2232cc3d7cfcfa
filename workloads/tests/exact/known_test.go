package exact

import (
	"fmt"
	"maps"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"gomon/monitor/prof"
	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

func job(t *testing.T, mpi *mpitest.MPI, name string, ranks int, env ...string) mpitest.Job {
	t.Helper()
	return mpitest.Job{MPI: mpi, Ranks: ranks, Args: []string{mpitest.Compile(t, mpi, "testdata/"+name+".c")}, Env: env, Limit: limit}
}

func profile(t *testing.T, mpi *mpitest.MPI, name string, ranks int, env ...string) mpitest.Phase {
	t.Helper()
	return profilesOf(t, mpitest.Run(t, job(t, mpi, name, ranks, env...)))
}

// expectCalls takes "FUNCTION BYTES CALLS" for each function, between semicolons.
func expectCalls(t *testing.T, p *prof.Profile, want string) {
	t.Helper()
	var calls []string
	for _, c := range p.Calls {
		calls = append(calls, fmt.Sprintf("%s %d %d", c.Function, c.Bytes, c.Calls))
	}
	if got := strings.Join(calls, "; "); got != want {
		t.Errorf("rank %d has the calls %q, want %q", p.Rank, got, want)
	}
}

// expectEntries takes "NAME=BYTES" for each communicator with traffic.
func expectEntries(t *testing.T, p *prof.Profile, want ...string) {
	t.Helper()
	bytes := map[prof.CommID]uint64{}
	for _, f := range p.Flows {
		if f.Kind != prof.Internal {
			bytes[f.Comm] += f.Bytes
		}
	}
	var got []string
	for id, sum := range bytes {
		got = append(got, fmt.Sprintf("%s=%d", p.Comm(id).Name, sum))
	}
	slices.Sort(got)
	if want = slices.Sorted(slices.Values(want)); !slices.Equal(got, want) {
		t.Errorf("rank %d has the communicators %q, want %q", p.Rank, got, want)
	}
}

func TestIgnoredArgumentsAreNotRead(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		phase := profile(t, mpi, "ignored", 3)
		phase.ExpectRows(t, "C 0 1 31 4; C 0 2 39 4; C 1 0 24 4; C 1 2 24 4; C 2 0 17 3; C 2 1 17 3")
		expectCalls(t, phase[2], "MPI_Allgather 20 1; MPI_Allgatherv 6 1; MPI_Alltoallw 8 1; MPI_Gather 0 1; MPI_Scatterv 0 1")
	})
}

func TestPeersAreWorldRanks(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		profile(t, mpi, "ranks", 4).ExpectRows(t, `
			E 2 0 4 1; E 3 1 4 1
			S 3 1 7 1
			C 2 0 2 1; C 3 1 2 1
			C 1 0 10 1; C 1 2 10 1; C 1 3 10 1; C 0 1 20 1
			C 3 2 100 1; C 3 1 100 1`)
	})
}

func TestBytesAreSizesNotExtents(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		profile(t, mpi, "extents", 4).ExpectRows(t, "E 0 1 96 1; E 0 2 60 1; E 0 3 0 1")
	})
}

func TestMessagesPast4GiB(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		phase := profile(t, mpi, "huge", 1)
		phase.ExpectRows(t, "E 0 0 17184063488 4")
		if got, want := phase[0].Flows[0].Sizes, (prof.Histogram{{Bucket: 33, Msgs: 4}}); !slices.Equal(got, want) {
			t.Errorf("histogram %v, want %v", got, want)
		}
	})
}

func TestReusedHandlesForgetTheirPast(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		for _, c := range []struct{ kind, rows string }{
			{"datatype", "E 0 1 510 10"},
			{"communicator", "E 0 1 20 5; E 0 2 40 5"},
			{"topology", "C 0 1 40 10; C 1 0 40 10; C 1 2 40 10; C 2 1 40 10; C 0 2 20 5; C 2 0 20 5"},
			{"window", "S 0 1 5 5; S 0 2 10 5"},
			{"request", "E 0 1 33 6; E 1 0 22 4"},
		} {
			t.Run(c.kind, func(t *testing.T) {
				result := mpitest.Run(t, job(t, mpi, "reuse", 3, "KIND="+c.kind))
				profilesOf(t, result).ExpectRows(t, c.rows)
				if !strings.Contains(result.Stdout, "reused") {
					t.Error("the library reused no handle, so nothing was tested")
				}
			})
		}
	})
}

func TestRepeatedCallsFindTheirOwnCounters(t *testing.T) {
	// What one call of the program adds up to, on one communicator and to one peer.
	var once prof.Flow
	for range 3 {
		for count := range uint64(40) {
			for _, size := range []uint64{0, 1, 3, 20} {
				once.Msgs++
				once.Bytes += count * size
				once.Sizes.Add(prof.Histogram{{Bucket: uint8(bits.Len64(count * size)), Msgs: 1}})
			}
		}
	}
	twice := prof.Flow{Volume: prof.Volume{Bytes: 2 * once.Bytes, Msgs: 2 * once.Msgs}}
	twice.Sizes.Add(once.Sizes)
	twice.Sizes.Add(once.Sizes)

	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		for _, p := range profile(t, mpi, "repeats", 2, "GOMON_PML=0") {
			flows := map[prof.Kind]int{}
			for _, f := range p.Flows {
				flows[f.Kind]++
				want := once
				if f.Kind == prof.P2P {
					want = twice
				}
				if f.Volume != want.Volume || !slices.Equal(f.Sizes, want.Sizes) {
					t.Errorf("rank %d has %+v, want %+v in %v", p.Rank, f, want.Volume, want.Sizes)
				}
			}
			if want := map[prof.Kind]int{prof.P2P: 8, prof.RMA: 4, prof.Coll: 4}; !maps.Equal(flows, want) {
				t.Errorf("rank %d has the flows %v, want %v", p.Rank, flows, want)
			}
		}
	})
}

func TestCommunicatorEntries(t *testing.T) {
	manyNames := []string{"=8"}
	for i := range 32 {
		manyNames = append(manyNames, fmt.Sprintf("step %d=1", i))
	}
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		for _, c := range []struct {
			name    string
			entries []string
		}{
			{"repeated", []string{"=100"}},
			{"side by side", []string{"=10", "=20"}},
			{"names in turn", []string{"halo=10", "solver=20", "=30"}},
			{"many names", manyNames},
			{"named late", []string{"a \"tab\"\there=3", "=4"}},
			{"window outlives", []string{"halo=24", "solver=1"}},
		} {
			t.Run(c.name, func(t *testing.T) {
				phase := profile(t, mpi, "entries", 2, "CASE="+c.name)
				expectSameIDs(t, phase)
				for _, p := range phase {
					expectEntries(t, p, c.entries...)
				}
			})
		}
	})
}

func TestFailedCallsFailAlikeAndCountNothing(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		failures := job(t, mpi, "failures", 2)
		monitored := mpitest.Run(t, failures)
		failures.Bare = true
		if bare := mpitest.Run(t, failures); monitored.Stdout != bare.Stdout || !strings.Contains(bare.Stdout, "MPI_Type_free") {
			t.Errorf("error classes:\n%s\nwithout gomon:\n%s", monitored.Stdout, bare.Stdout)
		}
		phase := profilesOf(t, monitored)
		phase.ExpectRows(t, "E 0 1 12 1")
		expectCalls(t, phase[0], "MPI_Send 12 1")
		expectEntries(t, phase[0], "MPI_COMM_WORLD=12")
	})
}

func TestSwappedPersistentRequestKeepsItsSize(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		result := mpitest.Run(t, job(t, mpi, "buffered", 2))
		phase := profilesOf(t, result)
		phase.ExpectRows(t, "E 0 1 600000 7")
		expectCalls(t, phase[0], "MPI_Bsend_init 600000 6; MPI_Send 0 1")
		for _, swap := range []string{"MPI_Start swapped", "MPI_Startall swapped"} {
			if mpi.Family == launch.OpenMPIFamily && !strings.Contains(result.Stdout, swap) {
				t.Errorf("no %q in %q, so nothing was tested", swap, result.Stdout)
			}
		}
	})
}

func TestCallsFromAttributeCallbacks(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		phase := profile(t, mpi, "callbacks", 2)
		phase.ExpectRows(t, "C 0 1 5 2; C 1 0 4 1; E 0 1 10 1; E 1 0 120 2; E 0 0 8 1; E 1 1 8 1")
		expectEntries(t, phase[0], "outer=11", "MPI_COMM_SELF=8", "MPI_COMM_WORLD=4")
		expectEntries(t, phase[1], "inner=20", "last=100", "MPI_COMM_SELF=8", "MPI_COMM_WORLD=4")
	})
}

func TestFileTrafficIsNotTheApplications(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		setups := []string{""}
		if mpi.Family == launch.OpenMPIFamily {
			setups = []string{
				// This leaves ROMIO, on which Open MPI crashes in non-blocking collective I/O.
				"OMPI_MCA_io=^ompio BLOCKING_ONLY=1",
				"OMPI_MCA_io=ompio OMPI_MCA_sharedfp=sm OMPI_MCA_fcoll=vulcan",
				"OMPI_MCA_io=ompio OMPI_MCA_sharedfp=lockedfile OMPI_MCA_fcoll=dynamic",
			}
		}
		for _, setup := range setups {
			t.Run(setup, func(t *testing.T) {
				phase := profile(t, mpi, "io", 3, strings.Fields(setup)...)
				phase.ExpectRows(t, "E 0 1 12 1; C 2 0 8 1; C 2 1 8 1")
				expectCalls(t, phase[0], "MPI_Bcast 0 1; MPI_Send 12 1")
				expectCalls(t, phase[1], "MPI_Bcast 0 1")
				expectCalls(t, phase[2], "MPI_Bcast 16 1")
			})
		}
	})
}
