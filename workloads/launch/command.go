package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	defaultLimit = 2 * time.Minute
	// grace is how long a launcher has to end its ranks, which it may have put
	// in process groups of their own.
	grace = 5 * time.Second
)

// Command is a program to run, most often an MPI launcher.
type Command struct {
	Args  []string
	Env   []string // NAME=value, on top of this process's; the last one wins
	Dir   string
	Stdin string        // if empty, the input is silent and never ends, as a terminal's
	Limit time.Duration // two minutes if zero
}

// Output is what a command left behind.
type Output struct {
	Stdout, Stderr string
	Status         int // as in a shell: 128+N after signal N
}

// Run runs the command in a process group of its own, and ends that group at
// the time limit or when ctx is done. A status other than 0 is not an error.
func (c Command) Run(ctx context.Context) (Output, error) {
	limit := cmp.Or(c.Limit, defaultLimit)
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("still running after %v", limit))
	defer cancel()

	// Open MPI launchers that start together race to create a shared folder.
	session, err := os.MkdirTemp("", "mpi")
	if err != nil {
		return Output{}, err
	}
	defer os.RemoveAll(session)

	var stdout, stderr strings.Builder
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir = c.Dir
	cmd.Env = slices.Concat(slices.DeleteFunc(cmd.Environ(), altersJobs),
		[]string{"OMPI_MCA_orte_tmpdir_base=" + session, "PRTE_MCA_prte_tmpdir_base=" + session}, c.Env)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	// Hydra passes the end of its input on to its proxy, and dies of SIGPIPE if
	// a short job is over by then.
	if c.Stdin != "" {
		cmd.Stdin = strings.NewReader(c.Stdin)
	} else if _, err := cmd.StdinPipe(); err != nil { // closed once the command has ended
		return Output{}, err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = grace

	err = cmd.Run()
	out := Output{Stdout: stdout.String(), Stderr: stderr.String()}
	if cmd.Process != nil && ctx.Err() != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // fails if the group is already gone
		err = context.Cause(ctx)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		out.Status = exit.ExitCode()
		if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			out.Status = 128 + int(status.Signal())
		}
	} else if err != nil {
		return out, fmt.Errorf("%s: %w", c, err)
	}
	return out, nil
}

// Succeed is Run for a command that must exit with status 0. Its error holds
// all that the command printed.
func (c Command) Succeed(ctx context.Context) (Output, error) {
	out, err := c.Run(ctx)
	if err == nil && out.Status != 0 {
		err = fmt.Errorf("%s: exit status %d", c, out.Status)
	}
	if err != nil {
		err = fmt.Errorf("%w\n%s%s", err, out.Stdout, out.Stderr)
	}
	return out, err
}

// RunAll runs commands in turn, with more variables in their environment, until one fails.
func RunAll(ctx context.Context, env []string, commands ...[]string) error {
	for _, args := range commands {
		if _, err := (Command{Args: args, Env: env}).Succeed(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c Command) String() string { return strings.Join(c.Args, " ") }

// altersJobs picks out the inherited settings that would change a result.
func altersJobs(variable string) bool {
	return slices.ContainsFunc([]string{"LD_PRELOAD=", "GOMON_", "OMPI_MCA_", "MAKEFLAGS=", "BUILD="},
		func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
}
