package main

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

// The functions here read what an installed MPI declares, defines and calls.

func output(t *testing.T, mpi *mpitest.MPI, args ...string) string {
	t.Helper()
	return mpitest.Run(t, mpitest.Job{Args: args, Env: mpi.Env, Bare: true}).Stdout
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const functionName = `MPIX?_(?:T_|[A-Z]+_)?[A-Z]?[a-z]\w*`

// declarations returns the parameter types of each function in mpi.h.
func declarations(t *testing.T, mpi *mpitest.MPI) map[string][]string {
	t.Helper()
	listing := filepath.Join(t.TempDir(), "prototypes")
	output(t, mpi, mpi.CC, "-fsyntax-only", "-aux-info", listing, must(filepath.Abs("testdata/header.c")))
	prototype := regexp.MustCompile(`extern \w+ \*?(` + functionName + `) \((.*)\);`)
	declared := map[string][]string{}
	for _, match := range prototype.FindAllStringSubmatch(string(must(os.ReadFile(listing))), -1) {
		declared[match[1]] = strings.Split(match[2], ", ")
	}
	if declared["MPI_Send"] == nil {
		t.Fatal("found no MPI_Send in mpi.h")
	}
	return declared
}

// libraries lists the shared objects that implement the C interface, libmpi first.
func libraries(t *testing.T, mpi *mpitest.MPI) []string {
	t.Helper()
	loaded := output(t, mpi, "ldd", mpitest.Compile(t, mpi, "testdata/header.c"))
	paths := regexp.MustCompile(`/\S*/libmpi[^/\s]*`).FindAllString(loaded, -1)
	if len(paths) != 1 {
		t.Fatalf("want one MPI library in:\n%s", loaded)
	}
	if mpi.Family == launch.OpenMPIFamily {
		info := filepath.Join(filepath.Dir(must(exec.LookPath(mpi.Launcher))), "ompi_info")
		components := strings.TrimPrefix(strings.TrimSpace(output(t, mpi, info, "--parsable", "--path", "pkglibdir")), "path:pkglibdir:")
		paths = append(paths, must(filepath.Glob(filepath.Join(components, "mca_*.so")))...)
		paths = append(paths, must(filepath.Glob(filepath.Join(filepath.Dir(paths[0]), "libmca_common_*.so.*")))...)
	}
	return paths
}

// definitions lists the MPI functions that a library exports.
func definitions(library string) []string {
	file := must(elf.Open(library))
	defer func() { _ = file.Close() }()
	isMPI := regexp.MustCompile(`^` + functionName + `$`)
	var names []string
	for _, symbol := range must(file.DynamicSymbols()) {
		if symbol.Section != elf.SHN_UNDEF && elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && isMPI.MatchString(symbol.Name) {
			names = append(names, symbol.Name)
		}
	}
	return names
}

// references lists the MPI_ names that the loader binds for some libraries, and
// that a preloaded wrapper therefore takes.
func references(t *testing.T, mpi *mpitest.MPI, libraries []string) []string {
	t.Helper()
	relocations := output(t, mpi, append([]string{"readelf", "--relocs", "--wide"}, libraries...)...)
	return regexp.MustCompile(`\b`+functionName).FindAllString(relocations, -1)
}
