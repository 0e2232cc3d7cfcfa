package mpitest

import (
	"os"
	"slices"
	"strings"
	"testing"

	"gomon/internal/must"
)

// builtVariable, with a target of make after it, names the folder in which an outer test has built that.
const builtVariable = "MPITEST_BUILT_"

// Again runs some tests of this package under a command, with the shim and monagg as they are built here. They must pass.
func Again(t testing.TB, command []string, tests ...string) *Result {
	t.Helper()
	self, err := os.Executable()
	must.Succeed(t, err)
	here, err := os.Getwd()
	must.Succeed(t, err)
	job := Job{Args: slices.Concat(command, []string{self, "-test.v", "-test.run", "^(" + strings.Join(tests, "|") + ")$"}), Dir: here, Bare: true}
	for _, target := range []string{"shim", "monagg"} {
		job.Env = append(job.Env, builtVariable+target+"="+runMake(t, nil, target))
	}
	return Run(t, job)
}
