package cli

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gomon/internal/must"
	"gomon/monitor/prof"
)

// enterStagedJob returns the arguments of monagg run for a command that leaves profiles, and then runs a script.
func enterStagedJob(t *testing.T, script string) []string {
	t.Helper()
	enterJob(t, 3, func(p *prof.Profile) {
		p.Run.Start = time.Now().Add(time.Hour).Truncate(time.Hour).Add(time.Hour)
		p.Phase.Prefix, _ = filepath.Abs(p.Phase.Prefix)
	})
	must.Succeed(t, os.Rename("prof", "staged"))
	// The loader passes over a program that is given as a library.
	return []string{"--library", "/bin/sh", "--", "sh", "-c", "cp staged/* prof; " + script}
}

func TestRunQuietly(t *testing.T) {
	args := enterStagedJob(t, "echo hello; exit 3")
	out, _ := outcome(append([]string{"run"}, args...)...)
	contains(t, out, "hello\n", "3 ranks")
	removeAll(t, "prof/*")
	removeAll(t, "staged/*.1.prof") // worth a warning
	out, rest := outcome(append([]string{"run", "--quiet"}, args...)...)
	equal(t, out+firstLine(rest), "hello\n3")
	if strings.Contains(rest, "monagg") {
		t.Errorf("monagg is not quiet:\n%s", rest)
	}
	monagg(t, "run --quiet --library /bin/sh ./none", 127, "./none")
}

func TestRunKeepsTheStatusWhenItsReaderLeaves(t *testing.T) {
	const variable = "TEST_MONAGG_ARGS"
	if args := os.Getenv(variable); args != "" {
		app := App{Stdout: os.Stdout, Stderr: os.Stderr}
		os.Exit(app.Run(strings.Split("run\n"+args, "\n")))
	}
	self, err := os.Executable()
	must.Succeed(t, err)
	// The job itself must still die of the signal, as it would without monagg.
	for script, want := range map[string]int{"true": 0, "exit 3": 3, "echo lost": 141} {
		reader, writer, err := os.Pipe()
		must.Succeed(t, err)
		must.Succeed(t, reader.Close())
		var stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), self, "-test.run", t.Name())
		cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), variable+"="+strings.Join(enterStagedJob(t, script), "\n")), writer, &stderr
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != want || strings.Contains(stderr.String(), "monagg") {
			t.Errorf("%s: %v, want status %d and no remark:\n%s", script, err, want, &stderr)
		}
		must.Succeed(t, writer.Close())
	}
}
