package secrets

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gomon/internal/must"
	"gomon/workloads/mpitest"
)

// Without a keeper the rank stores its counters as they are.
func TestASecretReachesNoFile(t *testing.T) {
	mock := mpitest.Compile(t, nil, filepath.Join(mpitest.Root(t), "workloads/bench/overhead/probes/mock.c"), "-shared", "-fPIC")
	program := mpitest.Compile(t, nil, "testdata/idle.c", mock)
	for _, setting := range []string{"GOMON_KEEPER=0", "GOMON_KEEPER=1"} {
		result := mpitest.Run(t, mpitest.Job{Args: []string{program, "--password=hunter2", "-token", "hunter 3", "--tokens", "512"},
			Env: []string{"MOCK_RANKS=1", setting}})
		files := result.Files(t)
		if len(files) == 0 {
			t.Fatal("the job left no file")
		}
		for _, name := range files {
			data, err := os.ReadFile(filepath.Join(result.Dir, name))
			must.Succeed(t, err)
			if bytes.Contains(data, []byte("hunter")) || !bytes.Contains(data, []byte("idle --password=*** -token *** --tokens 512")) {
				t.Errorf("%s holds %q", name, strings.ReplaceAll(string(data), "\x00", ""))
			}
		}
	}
}
