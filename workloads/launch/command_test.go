package launch

import (
	"os"
	"strings"
	"testing"
	"time"
)

func shell(script string) Command { return Command{Args: []string{"sh", "-c", script}} }

func TestRunReportsOutputAndStatus(t *testing.T) {
	t.Setenv("GOMON_OUTPUT", "inherited")
	for script, want := range map[string]Output{
		"cat; echo err >&2; exit 3":     {Stdout: "in", Stderr: "err\n", Status: 3},
		"kill -KILL $$":                 {Status: 137},
		`echo "$GIVEN" "$GOMON_OUTPUT"`: {Stdout: "last \n"},
	} {
		c := shell(script)
		c.Stdin, c.Env = "in", []string{"GIVEN=first", "GIVEN=last"}
		if got, err := c.Run(t.Context()); err != nil || got != want {
			t.Errorf("%s: got %+v, %v; want %+v", script, got, err, want)
		}
	}
}

func TestInputStaysOpenUnlessGiven(t *testing.T) {
	const timedOut = 124
	if got, err := shell("timeout 0.2 cat").Run(t.Context()); err != nil || got.Status != timedOut {
		t.Errorf("got %+v, %v; want cat to wait for input", got, err)
	}
}

func TestTimeLimitEndsChildrenToo(t *testing.T) {
	c := shell("(trap '' TERM; exec sleep 60) >/dev/null 2>&1 & echo $!; wait")
	c.Limit = 2 * time.Second
	out, err := c.Run(t.Context())
	if err == nil || !strings.Contains(err.Error(), "still running after 2s") {
		t.Fatalf("got error %v, want the time limit", err)
	}
	// A process that has ended, reaped or not, has no command line.
	path := "/proc/" + strings.TrimSpace(out.Stdout) + "/cmdline"
	for range 200 {
		if command, _ := os.ReadFile(path); len(command) == 0 {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	t.Errorf("the child is still running: %s", path)
}

func TestMissingMPIIsAnError(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if err := MPICH.Check(); err == nil || !strings.Contains(err.Error(), "mpich is not installed") {
		t.Errorf("got %v", err)
	}
}
