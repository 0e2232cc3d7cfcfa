package mpitest

import (
	"fmt"
	"testing"
)

type recorder struct {
	testing.TB
	message string
}

func (r *recorder) Errorf(format string, args ...any) { r.message += fmt.Sprintf(format, args...) }

func TestExpectNamesEachDifference(t *testing.T) {
	r := &recorder{TB: t}
	got := ParseCounts(t, "E 0 1 4 1; E 0 1 4 1\n S 1 0 0 1; R 1 0 8 1")
	got.Expect(r, ParseCounts(t, "E 0 1 8 2; R 1 0 8 2; C 2 3 0 1"))
	const want = `wrong counts:
C 2 3: got 0 bytes in 0, want 0 in 1
R 1 0: got 8 bytes in 1, want 8 in 2
S 1 0: got 0 bytes in 1, want 0 in 0`
	if r.message != want {
		t.Errorf("got:\n%s\nwant:\n%s", r.message, want)
	}
}
