package job

import (
	"os"
	"strings"
	"testing"
)

// The launchers are tested for real in workloads/tests/cluster and workloads/tests/slurm.
func TestForwardSrun(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"srun", "app"} {
		if err := os.WriteFile(name, []byte("#!/bin/sh\n"), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	for given, want := range map[string]string{
		"-n 4 ./app --export=NONE":         "-n 4 ./app --export=NONE",
		"--export=ALL app":                 "--export=ALL app",
		"-J app --export NONE app":         "-J app --export GOMON_OUTPUT,LD_PRELOAD app",
		"--export=A,LD_PRELOAD=x.so ./app": "--export=A,LD_PRELOAD=/l/libgomon.so:x.so,GOMON_OUTPUT ./app",
		"app : --export=A app":             "app : --export=A,GOMON_OUTPUT,LD_PRELOAD app",
		"--export":                         "--export",
	} {
		line := commandLine{args: strings.Fields("./srun " + given), library: "/l/libgomon.so",
			env: map[string]string{"LD_PRELOAD": "/l/libgomon.so", "GOMON_OUTPUT": "/p/x", "SLURM_EXPORT_ENV": "NONE"}}
		line.forward()
		if got, list := strings.Join(line.args[1:], " "), line.env["SLURM_EXPORT_ENV"]; got != want || list != "GOMON_OUTPUT,LD_PRELOAD" {
			t.Errorf("%s: got %s with the list %s, want %s", given, got, list, want)
		}
	}
}

func TestExportListIsNotHiddenByTheEnvironment(t *testing.T) {
	const shim = "/l/libgomon.so"
	for _, c := range []struct{ args, preload, want string }{
		{"--export=all,LD_PRELOAD=x.so", shim, ""},
		{"--export=ALL,LD_PRELOAD=x.so", shim + ":own.so", shim + ":own.so"}, // which wins without monagg too
		{"--export=ALL,A=1", shim, shim},
		{"--export=LD_PRELOAD=x.so", shim, shim},
		{"-n 1 : --export=ALL,LD_PRELOAD=x.so", shim, shim + ":x.so"},
	} {
		line := commandLine{library: shim, env: map[string]string{"LD_PRELOAD": c.preload}}
		if line.forwardSrun(parts(strings.Fields(c.args))); line.env["LD_PRELOAD"] != c.want {
			t.Errorf("%s: srun has the preload %q, want %q", c.args, line.env["LD_PRELOAD"], c.want)
		}
	}
}

func TestPreloadComesFirstAndOnce(t *testing.T) {
	line := commandLine{library: "/l/libgomon.so"}
	if got := line.preload(" a.so /old/libgomon.so::b.so"); got != "/l/libgomon.so:a.so:b.so" {
		t.Errorf("got %s", got)
	}
}

func TestUsersSanitizerOptionsStay(t *testing.T) {
	for given, want := range map[string]string{
		"ASAN_OPTIONS=":                         "ASAN_OPTIONS=verify_asan_link_order=0",
		"ASAN_OPTIONS=a=1:b=2":                  "ASAN_OPTIONS=verify_asan_link_order=0:a=1:b=2",
		"ASAN_OPTIONS=verify_asan_link_order=0": "ASAN_OPTIONS=verify_asan_link_order=0",
		"UBSAN_OPTIONS=a=1":                     "UBSAN_OPTIONS=a=1",
	} {
		if got := new(commandLine).assignment(given); got != want {
			t.Errorf("%s: got %s, want %s", given, got, want)
		}
	}
}
