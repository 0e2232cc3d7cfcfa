package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"gomon/monitor/prof"
	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

func alltoallAlgorithm(number int) []string {
	return []string{"OMPI_MCA_coll_tuned_use_dynamic_rules=1", fmt.Sprint("OMPI_MCA_coll_tuned_alltoall_algorithm=", number)}
}

const linear, pairwise = 1, 2

// trafficLines returns the text of the E, I, S and R lines under a prefix.
func trafficLines(t *testing.T, result *mpitest.Result, prefix string) (lines []string) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(result.Dir, prefix+".*.prof"))
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		lines = append(lines, regexp.MustCompile(`(?m)^[EISR]\t.*$`).FindAllString(string(text), -1)...)
	}
	if len(lines) == 0 {
		t.Fatalf("no traffic under %s: %q", prefix, result.Files(t))
	}
	return lines
}

func TestSameLinesAsOpenMPIsMonitor(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Family(launch.OpenMPIFamily), func(t *testing.T, mpi *mpitest.MPI) {
		for _, enable := range []string{"1", "2"} {
			// That monitor takes the linear all-to-all for the application's own sends.
			env := slices.Concat(launch.OpenMPIMonitor("ring"), alltoallAlgorithm(pairwise),
				[]string{"OMPI_MCA_pml_monitoring_enable=" + enable})
			job := mpitest.Job{MPI: mpi, Ranks: 4, Args: []string{mpitest.Monbench(t, mpi), "tokenring"}, Env: env}
			gomonOnly := mpitest.Run(t, job)
			job.Env = append(job.Env, "GOMON_OUTPUT=own")
			both := mpitest.Run(t, job)

			if gomonOnly.Phase(t, "ring")[0].Version == 0 || both.Phase(t, "ring")[0].Version != 0 || len(gomonOnly.Files(t)) != 4 {
				t.Errorf("enable %s: the wrong monitor wrote %q or %q", enable, gomonOnly.Files(t), both.Files(t))
			}
			want := trafficLines(t, both, "ring")
			for _, got := range [][]string{trafficLines(t, gomonOnly, "ring"), trafficLines(t, both, "own")} {
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("enable %s (-Open MPI +gomon):\n%s", enable, diff)
				}
			}
		}
	})
}

// Either algorithm sends each block straight to its peer; the linear one does
// so through persistent requests.
func TestInternalRows(t *testing.T) {
	ucx := []string{"OMPI_MCA_pml=ucx", "OMPI_MCA_pml_ucx_tls=any", "OMPI_MCA_pml_ucx_devices=any"}
	mpitest.ForEachOf(t, mpitest.Family(launch.OpenMPIFamily), func(t *testing.T, mpi *mpitest.MPI) {
		for _, env := range [][]string{alltoallAlgorithm(linear), alltoallAlgorithm(pairwise), append(alltoallAlgorithm(linear), ucx...)} {
			result := runSteps(t, mpitest.Job{MPI: mpi, Ranks: 3, Env: env}, "alltoall:100 send:7 alltoall:28")
			counts := result.Phase(t, "prof/output").Counts("EI")
			for rank := range 3 {
				delete(counts, mpitest.Pair{Letter: 'I', Rank: rank, Peer: rank}) // pairwise sends its own block too
			}
			counts.Expect(t, mpitest.ParseCounts(t, "E 0 0 7 1; E 1 1 7 1; E 2 2 7 1;"+
				"I 0 1 128 2; I 0 2 128 2; I 1 0 128 2; I 1 2 128 2; I 2 0 128 2; I 2 1 128 2"))
		}
	})
}

func TestUnobservedLayerIsNotZero(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		job := mpitest.Job{MPI: mpi, Ranks: 2}
		if mpi.Family == launch.OpenMPIFamily {
			job.Env = []string{"GOMON_PML=0"}
		}
		result := runSteps(t, job, "barrier")
		if phase := result.Phase(t, "prof/output"); phase[0].Observed.Has(prof.Internal) || len(phase.Counts("I")) > 0 {
			t.Errorf("observed %s", phase[0].Observed)
		}
		wire := mpitest.Run(t, mpitest.Job{Args: []string{mpitest.Monagg(t), "matrix", "--view", "wire", "prof"},
			Dir: result.Dir, Bare: true, MayFail: true})
		if wire.Status != 2 || wire.Stdout != "" || !strings.Contains(wire.Stderr, "observed") {
			t.Errorf("--view wire: status %d\n%s%s", wire.Status, wire.Stdout, wire.Stderr)
		}
	})
}

func TestOpenMPIsFlagsOnAnyMPI(t *testing.T) {
	const flag = "OMPI_MCA_pml_monitoring_"
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		with := func(env ...string) *mpitest.Result {
			return runSteps(t, mpitest.Job{MPI: mpi, Ranks: 2, Env: env}, "send:5")
		}
		with(flag+"enable=0").ExpectFiles(t, "")
		with(flag+"enable=0", "GOMON_OUTPUT=own").ExpectFiles(t, "own.0.prof own.1.prof")
		with(flag+"enable=2").ExpectFiles(t, "prof/output.0.prof prof/output.1.prof")
		with(launch.OpenMPIMonitor("a/b")...).ExpectFiles(t, "a/b.0.prof a/b.1.prof")

		stdout, stderr := with(flag+"enable=2", flag+"enable_output=1"), with(flag+"enable=2", flag+"enable_output=2")
		stdout.ExpectFiles(t, "")
		for _, text := range []string{stdout.Stdout, stderr.Stderr} {
			matrix := mpitest.Run(t, mpitest.Job{Args: []string{mpitest.Monagg(t), "matrix", "--format", "csv", "-"}, Stdin: text, Bare: true})
			if want := "src,dst,bytes,msgs\n0,0,5,1\n1,1,5,1\n"; matrix.Stdout != want {
				t.Errorf("the printed profiles give %q, want %q", matrix.Stdout, want)
			}
		}
	})
}

// The program checks itself.
func TestPerformanceVariables(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		result := mpitest.Run(t, mpitest.Job{MPI: mpi, Ranks: 3, Args: []string{mpitest.Compile(t, mpi, "testdata/pvars.c")}})
		if got := strings.Count(result.Stdout, "ok"); got != 3 {
			t.Errorf("%d ranks passed:\n%s", got, result.Stdout)
		}
		// Resetting and writing the handles took nothing from the files.
		result.Phase(t, "prof/output").Counts("E").Expect(t, mpitest.ParseCounts(t, "E 0 1 255 8; E 1 2 255 8; E 2 0 255 8"))
	})
}
