package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

func TestMain(m *testing.M) { mpitest.Main(m) }

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

// follow saves monagg's output, runs the first command that it suggests with the
// given mark in it, and returns the ranks' lines in order.
func follow(t *testing.T, mpi *mpitest.MPI, placed *mpitest.Result, mark, options, program string, env ...string) []string {
	t.Helper()
	write(t, placed.Dir, "FILE", placed.Stdout)
	for line := range strings.Lines(placed.Stderr) {
		if !strings.Contains(line, "./app") || !strings.Contains(line, mark) {
			continue
		}
		_, arguments, _ := strings.Cut(strings.TrimSpace(line), " ")
		script := fmt.Sprintf(`exec "$0" %s %s`, options, strings.Replace(arguments, "./app", `"$1"`, 1))
		// The harness's own mapping would override the one under test.
		env = slices.DeleteFunc(slices.Concat(mpi.Env, env), func(v string) bool { return strings.Contains(v, "_policy=") })
		out, err := launch.Command{Args: []string{"sh", "-c", script, mpi.Launcher, program}, Env: env, Dir: placed.Dir}.Succeed(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		return slices.Sorted(slices.Values(strings.Split(strings.TrimSpace(out.Stdout), "\n")))
	}
	t.Fatalf("no command with %q in:\n%s", mark, placed.Stderr)
	return nil
}

// cpusOf asks hwloc which CPUs a rankfile's slot stands for.
func cpusOf(t *testing.T, slot string) string {
	t.Helper()
	place := "core:" + slot
	if socket, cores, found := strings.Cut(slot, ":"); found {
		place = "package:" + socket + ".core:" + cores
	}
	out := mpitest.Run(t, mpitest.Job{Bare: true, Args: []string{"hwloc-calc", "--physical-output", "--intersect", "pu", place}})
	cpus := strings.Split(strings.TrimSpace(out.Stdout), ",")
	slices.SortFunc(cpus, func(a, b string) int { return strings.Compare(fmt.Sprintf("%9s", a), fmt.Sprintf("%9s", b)) })
	return strings.Join(cpus, " ")
}

func TestRankfile(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Family(launch.OpenMPIFamily), testRankfile)
}

// Intel's Hydra cannot start a second host by forking.
func TestHydraHostfile(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Only(launch.MPICH, launch.MPICH5, launch.StandardABI), testHydraHostfile)
}

func TestHydraRankmap(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Only(launch.MPICH5), testHydraRankmap)
}

func testRankfile(t *testing.T, mpi *mpitest.MPI) {
	program := mpitest.Compile(t, mpi, "testdata/where.c")
	mark := map[*mpitest.MPI]string{launch.OpenMPI: "Open MPI 4", launch.OpenMPI5: "Open MPI 5"}[mpi]
	for _, c := range []struct {
		ranks int
		flags string
	}{
		{2, ""},
		{2, "--sockets 1"},
		{1, "--cores-per-rank 2"},
		{2, "--nodes 2 --ranks-per-node 2"}, // has no names, so +n0
	} {
		run := mpitest.Run(t, mpitest.Job{MPI: mpi, Ranks: c.ranks, Args: []string{program}})
		placed := run.Monagg(t, strings.Fields("place --format rankfile prof "+c.flags)...)
		var want []string
		for rank, line := range slices.Collect(strings.Lines(placed.Stdout)) {
			_, slot, _ := strings.Cut(strings.TrimSpace(line), "slot=")
			want = append(want, fmt.Sprintf("%d with 0 on %s", rank, cpusOf(t, slot)))
		}
		var batchJob []string
		if strings.Contains(placed.Stdout, "+n0") {
			batchJob = []string{"SLURM_JOBID=1", "SLURM_NODELIST=localhost", "SLURM_TASKS_PER_NODE=2", "SLURM_JOB_CPUS_PER_NODE=2",
				"OMPI_MCA_plm=rsh", "PRTE_MCA_plm=ssh"}
		}
		if got := follow(t, mpi, placed, mark, "", program, batchJob...); !slices.Equal(got, want) {
			t.Errorf("%s\nran as %q, want %q", placed.Stdout, got, want)
		}
	}
}

// placeOnTwoHosts uses two loopback addresses, which are two hosts to Hydra.
func placeOnTwoHosts(t *testing.T, mpi *mpitest.MPI, format string) *mpitest.Result {
	t.Helper()
	program := mpitest.Compile(t, mpi, "testdata/where.c")
	run := mpitest.Run(t, mpitest.Job{MPI: mpi, Ranks: 4, Args: []string{program}})
	write(t, run.Dir, "hosts", "127.0.0.1\n127.0.0.2\n")
	return run.Monagg(t, "place", "--kind", "p2p", "--hostfile", "hosts", "--format", format, "prof")
}

func testHydraHostfile(t *testing.T, mpi *mpitest.MPI) {
	placed := placeOnTwoHosts(t, mpi, "hydra")
	// A rank's parent is the proxy of its line in the file.
	write(t, placed.Dir, "host", "#!/bin/sh\necho $PMI_RANK $PPID\n")
	if err := os.Chmod(filepath.Join(placed.Dir, "host"), 0o777); err != nil {
		t.Fatal(err)
	}
	got := follow(t, mpi, placed, "mpiexec", "-launcher fork", "./host")
	if len(got) != 4 || got[1][1:] != got[2][1:] || got[0][1:] == got[1][1:] || got[3][1:] == got[1][1:] {
		t.Errorf("want ranks 1 and 2 alone under one proxy, got %q", got)
	}
}

func testHydraRankmap(t *testing.T, mpi *mpitest.MPI) {
	program := mpitest.Compile(t, mpi, "testdata/where.c")
	got := follow(t, mpi, placeOnTwoHosts(t, mpi, "rankmap"), "mpiexec", "-launcher fork", program)
	for rank, lowest := range []int{0, 1, 1, 0} {
		if !strings.HasPrefix(got[rank], fmt.Sprintf("%d with %d on", rank, lowest)) {
			t.Errorf("want ranks 0 and 3 on one node and 1 and 2 on the other, got %q", got)
		}
	}
}
