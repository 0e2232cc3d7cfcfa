package e2e

import (
	"debug/elf"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"gomon/workloads/mpitest"
)

func processStatus(t *testing.T, bare bool) map[string]string {
	t.Helper()
	result := mpitest.Run(t, mpitest.Job{Args: []string{"cat", "/proc/self/status"}, Bare: bare})
	if result.Stderr != "" || len(result.Files(t)) > 0 {
		t.Errorf("cat printed %q and left %q", result.Stderr, result.Files(t))
	}
	fields := map[string]string{}
	for line := range strings.Lines(result.Stdout) {
		name, value, _ := strings.Cut(line, ":")
		fields[name] = strings.TrimSuffix(strings.TrimSpace(value), " kB")
	}
	return fields
}

// The preload also reaches the launcher, shells and every child of the job.
func TestInertWithoutMPI(t *testing.T) {
	bare, preloaded := processStatus(t, true), processStatus(t, false)
	for _, name := range []string{"Threads", "SigCgt", "SigIgn", "SigBlk"} {
		if preloaded[name] != bare[name] || bare[name] == "" {
			t.Errorf("%s is %q, and %q without the preload", name, preloaded[name], bare[name])
		}
	}
	with, _ := strconv.Atoi(preloaded["VmPeak"])
	without, _ := strconv.Atoi(bare["VmPeak"])
	if added := with - without; added <= 0 || added >= 16<<10 {
		t.Errorf("the preload adds %d kB of address space, want some and under 16 MB", added)
	}
}

func TestShimNeedsNoMPIAndExportsOnlyMPI(t *testing.T) {
	library, err := elf.Open(mpitest.Shim(t))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = library.Close() }()
	symbols, err := library.DynamicSymbols()
	if err != nil {
		t.Fatal(err)
	}
	ours := regexp.MustCompile(`^(P?MPIX?_|__asan_default_options$|__gmon_start__$)`) // the last is how it hears of loads
	for _, symbol := range symbols {
		defined := symbol.Section != elf.SHN_UNDEF
		if defined != ours.MatchString(symbol.Name) {
			t.Errorf("%s: defined is %t", symbol.Name, defined)
		}
	}
}
