package survival

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"gomon/workloads/mpitest"
)

// start runs a job in the background; finish waits for its result.
func start(t *testing.T, job mpitest.Job) (finish func() *mpitest.Result) {
	t.Helper()
	mpitest.Shim(t)
	done := make(chan *mpitest.Result, 1)
	go func() {
		defer close(done)
		done <- mpitest.Run(t, job)
	}()
	t.Cleanup(func() { <-done })
	return func() *mpitest.Result {
		result := <-done
		if result == nil {
			t.FailNow()
		}
		return result
	}
}

// under has a command run each rank.
func under(job mpitest.Job, command ...string) mpitest.Job {
	job.Args = slices.Concat(command, job.Args)
	return job
}

func waitFor(t *testing.T, condition func() bool) {
	t.Helper()
	for end := time.Now().Add(time.Minute); !condition(); time.Sleep(time.Millisecond) {
		if time.Now().After(end) {
			t.Fatal("the job did not get that far in a minute")
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func glob(dir, pattern string) []string {
	paths, _ := filepath.Glob(filepath.Join(dir, pattern)) // the patterns are well formed
	return paths
}
