//go:build matrix

package spool

import (
	"testing"
	"time"

	"gomon/workloads/mpitest"
)

// A FUSE mount that nobody serves blocks every access, as NFS does when its server is down.
// The last command shows that it still did so when the job had ended.
const withDeadSpool = `set -e
	exec 9<>/dev/fuse
	mount -i -t fuse -o fd=9,rootmode=40000,user_id=0,group_id=0 none "$GOMON_SPOOL"
	"$@" 9>&-
	! timeout 0.5 ls "$GOMON_SPOOL" 9>&-`

func TestAJobEndsThoughTheSpoolNeverAnswers(t *testing.T) {
	mpitest.ForEachOf(t, mpitest.Debian(), func(t *testing.T, mpi *mpitest.MPI) {
		launcher := mpi.Command(2, mpitest.Compile(t, mpi, "testdata/job.c"))
		site{Result: mpitest.Run(t, mpitest.Job{
			Args:  append([]string{"unshare", "--map-root-user", "--mount", "sh", "-c", withDeadSpool, "sh"}, launcher.Args...),
			Env:   append(launcher.Env, "GOMON_SPOOL="+t.TempDir()),
			Limit: 45 * time.Second, // the keeper itself waits for a minute
		})}.expectUnseen(t)
	})
}
