package mpitest

import (
	"slices"
	"strings"
	"testing"
)

// Warnings returns the lines that the shim wrote to standard error.
func (r *Result) Warnings() []string {
	return slices.DeleteFunc(strings.Split(r.Stderr, "\n"), func(line string) bool {
		return !strings.HasPrefix(line, "gomon: ")
	})
}

// ExpectWarning checks that there is one warning, and that it has all the parts.
func (r *Result) ExpectWarning(t testing.TB, parts ...string) {
	t.Helper()
	got := r.Warnings()
	if len(got) != 1 || slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(got[0], part) }) {
		t.Errorf("warnings %q, want one with %q", got, parts)
	}
}

// ExpectFiles checks that the job left just the files listed, between spaces.
func (r *Result) ExpectFiles(t testing.TB, want string) {
	t.Helper()
	if got := strings.Join(r.Files(t), " "); got != want {
		t.Errorf("the job left %q, want %q", got, want)
	}
}
