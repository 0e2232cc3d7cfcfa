//go:build slurm

package slurm

import (
	"encoding/csv"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"gomon/internal/must"
	"gomon/monitor/jobfile"
	"gomon/monitor/prof"
	"gomon/workloads/internal/slurmtest"
	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

// installSite sets site mode up as docs/site.md does, and returns the spool and the command that loads the module.
func installSite(t *testing.T) (spool, load string) {
	t.Helper()
	root := slurmtest.Shared + "/site"
	mpitest.Run(t, mpitest.Job{Bare: true, Args: []string{"sh", "-ec", `
		install -D -m 644 "$2/cmd/pack/files/modulefile-site" "$1/share/modulefiles/gomon-site/1"
		install -d "$1/lib" "$1/etc"
		ln -s "$3" "$1/lib/libgomon.so"
		install -d -m 3777 "$1/spool"
		echo "set spool $1/spool" >"$1/etc/gomon-site.tcl"`, "sh", root, mpitest.Root(t), slurmtest.Library}})
	return root + "/spool", `eval "$(MODULEPATH=` + root + `/share/modulefiles modulecmd sh load gomon-site)"` + "\n"
}

func TestSiteModeRecordsEachJobOnce(t *testing.T) {
	t.Parallel()
	alice, bob := slurmtest.Login(t, slurmtest.Alice), slurmtest.Login(t, slurmtest.Bob)
	alice.Build(launch.OpenMPI, "testdata/stay.c")
	bob.Build(launch.MPICH, "testdata/stay.c")
	spool, load := installSite(t)
	// Alice has a link where Bob's folder would be.
	alice.Run(fmt.Sprintf("mkdir -m 777 elsewhere; ln -s $PWD/elsewhere %s/%d", spool, slurmtest.Bob.ID))

	for _, s := range []*slurmtest.Session{alice, bob} {
		if state := s.Wait(s.Submit("--nodes 3 --ntasks 3", load+"$SRUN ./app")); state != "COMPLETED" || s.Read("log") != "" {
			t.Errorf("the job is %s, and printed %q", state, s.Read("log"))
		}
	}
	job := alice.Submit(sixRanks, load+"$SRUN ./app stay")
	alice.Await("log", "staying", 6)
	awaitRanks(t, spool, 3+3+6)
	alice.KillKeepersWithRanks()
	if alice.Run("scancel " + job); alice.Wait(job) != "CANCELLED" {
		t.Error("the job was not cancelled")
	}

	for _, s := range []*slurmtest.Session{alice, bob} {
		if left := s.Run("find . -name '*prof*' -o -name '*.host' -o -name '*.counters' -o -path './elsewhere/*'").Stdout; left != "" {
			t.Errorf("the jobs left %s", left)
		}
	}
	bob.Run(fmt.Sprintf("if ls %[1]s/%[2]d || mv %[1]s/%[2]d %[1]s/taken; then exit 1; fi; test -d %[1]s/%[2]d", spool, slurmtest.Alice.ID))

	survey := mpitest.Run(t, mpitest.Job{Bare: true, Env: []string{"XDG_CACHE_HOME=" + t.TempDir()},
		Args: []string{mpitest.Monagg(t), "survey", "--by", "user", "--format", "csv", spool}})
	rows, err := csv.NewReader(strings.NewReader(survey.Stdout)).ReadAll()
	if err != nil || len(rows) == 0 {
		t.Fatal(err, survey.Output)
	}
	var got []string
	for _, row := range rows[1:] {
		cell := func(column string) string { return row[slices.Index(rows[0], column)] }
		got = append(got, fmt.Sprintf("%s: %s jobs, %s cut short, %s bytes", row[0], cell("jobs"), cell("cut_short"), cell("bytes")))
	}
	slices.Sort(got)
	if want := []string{"alice: 2 jobs, 1 cut short, 2700 bytes", "bob: 1 jobs, 0 cut short, 600 bytes"}; !slices.Equal(got, want) {
		t.Errorf("the survey has %q, want %q:\n%s", got, want, survey.Stderr)
	}
	if joined, _ := filepath.Glob(fmt.Sprintf("%s/%d/2*/*.job", spool, slurmtest.Alice.ID)); len(joined) == 0 {
		t.Error("the parts of the job that ended well were not joined")
	}
}

// After MPI_Abort, Slurm kills the keepers in the same moment as the ranks.
func TestTheNextJobDepositsOneThatWasKilledWhole(t *testing.T) {
	t.Parallel()
	s := slurmtest.Login(t, slurmtest.Bob)
	s.Build(launch.MPICH, "testdata/stay.c")
	// The test finds a keeper by the folders that it has open.
	const site = "GOMON_SPOOL=$PWD/spool GOMON_LIVE_DIR=$PWD/live " + preload
	s.Run("mkdir spool")
	job := s.Submit(sixRanks, site+"$SRUN ./app stay")
	s.Await("log", "staying", 6)
	keepers := s.Processes("gomon-keeper")
	for _, keeper := range keepers {
		must.Succeed(t, syscall.Kill(keeper.Pid, syscall.SIGKILL))
	}
	s.Run("scancel --full --signal KILL " + job)
	s.Wait(job)
	if left := s.Run("ls live").Stdout; len(keepers) != 3 || strings.Count(left, ".counters") != 6 {
		t.Fatalf("the keepers %v left %s", keepers, left)
	}
	s.Wait(s.Submit("--nodes 3 --ntasks 3", site+"$SRUN ./app"))

	var got []string
	for entry, err := range jobfile.Walk(s.Dir + "/spool") {
		must.Succeed(t, err)
		var bytes uint64
		header, err := entry.Read(jobfile.EachProfile(entry.Path, func(p *prof.Profile) { bytes += p.FlowsOf(prof.P2P)[0].Bytes }))
		must.Succeed(t, err)
		got = append(got, fmt.Sprintf("%d of %d ranks finished, %d bytes", header.Finished, header.Ranks, bytes))
	}
	want := []string{"0 of 6 ranks finished, 2100 bytes", "3 of 3 ranks finished, 600 bytes"}
	if left := s.Run("ls live").Stdout; !slices.Equal(got, want) || left != "" {
		t.Errorf("the spool has %q, want %q; the nodes have %q", got, want, left)
	}
}

// awaitRanks waits until the spool knows of so many, which it does of a running job after a few seconds.
func awaitRanks(t *testing.T, spool string, want int) {
	t.Helper()
	for ranks, limit := 0, time.Now().Add(time.Minute); ranks != want; time.Sleep(200 * time.Millisecond) {
		if time.Now().After(limit) {
			t.Fatalf("the spool has %d ranks, want %d", ranks, want)
		}
		ranks = 0
		for entry, err := range jobfile.Walk(spool) {
			if err != nil {
				t.Fatal(err)
			}
			header, _ := entry.Read(nil) // a part may just have been replaced
			ranks += header.Ranks
		}
	}
}
