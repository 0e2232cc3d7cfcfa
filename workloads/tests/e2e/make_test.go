package e2e

import (
	"debug/elf"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

func writeScript(t *testing.T, dir, name, body string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+body+"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
}

func pathFirst(dir string) []string { return []string{"PATH=" + dir + ":" + os.Getenv("PATH")} }

// A "module load" changes what mpicc is, but not its name.
func TestMakeFollowsMpicc(t *testing.T) {
	dir := t.TempDir()
	for mpi, library := range map[*launch.MPI]string{launch.OpenMPI: "libmpi.so", launch.MPICH: "libmpich.so"} {
		writeScript(t, dir, "mpicc", "exec "+mpi.CC+` "$@"`)
		mpitest.Run(t, mpitest.Job{
			Args: []string{"make", "-C", mpitest.Root(t), "monbench", "MPICC=mpicc", "BUILD=" + dir},
			Env:  pathFirst(dir), Bare: true, Limit: 5 * time.Minute,
		})
		needed := neededLibraries(t, filepath.Join(dir, "bin", "monbench"))
		if !slices.ContainsFunc(needed, func(name string) bool { return strings.HasPrefix(name, library) }) {
			t.Errorf("built with %s, monbench needs %q", mpi.CC, needed)
		}
	}
}

func neededLibraries(t *testing.T, path string) []string {
	t.Helper()
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	needed, err := file.ImportedLibraries()
	if err != nil {
		t.Fatal(err)
	}
	return needed
}

func TestMakeWithoutMPI(t *testing.T) {
	dir := t.TempDir()
	writeScript(t, dir, "mpicc", "exit 127")
	job := mpitest.Job{Args: []string{"make", "-n", "-C", mpitest.Root(t)}, Env: append(pathFirst(dir), "MPICC=mpicc"), Bare: true}
	if got := mpitest.Run(t, job).Stdout; !strings.Contains(got, "libgomon.so") || strings.Contains(got, "./cmd/monbench") {
		t.Errorf("want the shim and no monbench, got:\n%s", got)
	}
	job.Args, job.MayFail = append(job.Args, "MPICC=mpicc"), true
	if result := mpitest.Run(t, job); result.Status == 0 || !strings.Contains(result.Stderr, "MPICC=mpicc cannot compile") {
		t.Errorf("a broken MPICC gave status %d and:\n%s", result.Status, result.Stderr)
	}
}

// Stand-ins for the system's tools play a machine that lacks MPICH.
func TestInstallPackages(t *testing.T) {
	for _, c := range []struct {
		name, uid, sudo, target string
		installs                bool
		status                  int
		says                    string
	}{
		{"root", "0", "exit 1", "test", true, 0, "Installing the missing Debian packages: mpich libmpich-dev\n"},
		{"sudo", "1000", `shift; exec "$@"`, "test", true, 0, "Installing"},
		{"user", "1000", "exit 1", "test", false, 1, "sudo apt-get install --no-install-recommends mpich libmpich-dev\n"},
		{"nothing missing", "1000", "exit 1", "demo", false, 0, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			writeScript(t, dir, "id", "echo "+c.uid)
			writeScript(t, dir, "sudo", c.sudo)
			writeScript(t, dir, "apt-get", `echo "$@"`)
			writeScript(t, dir, "dpkg-query", `case "$*" in *mpich*) echo not-installed;; *) echo installed;; esac`)
			result := mpitest.Run(t, mpitest.Job{
				Args: []string{filepath.Join(mpitest.Root(t), ".ci", "install-packages"), c.target},
				Env:  pathFirst(dir), Bare: true, MayFail: true,
			})
			installed := strings.HasSuffix(result.Stdout, "install -y --no-install-recommends mpich libmpich-dev\n")
			if installed != c.installs || result.Status != c.status || !strings.Contains(result.Stderr, c.says) {
				t.Errorf("got %+v", result.Output)
			}
		})
	}
}
