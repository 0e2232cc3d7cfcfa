package load

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gomon/aggregate"
)

func TestManyFilesAreEachReadOnce(t *testing.T) {
	const ranks = 1003 // no multiple of a batch
	dir, openFiles := t.TempDir(), func() int { entries, _ := os.ReadDir("/proc/self/fd"); return len(entries) }
	name := func(rank int) string { return filepath.Join(dir, fmt.Sprint("run.", rank, ".prof")) }
	for rank := range ranks {
		if err := os.WriteFile(name(rank), fmt.Appendf(nil, "C\t%d\t0\t8 bytes\t1 msgs sent\n", rank), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	before := openFiles()
	profiles, err := Loader{Warn: t.Errorf}.Profiles([]string{dir})
	switch {
	case err != nil || len(profiles) != ranks:
		t.Fatalf("%d profiles of %d: %v", len(profiles), ranks, err)
	case slices.ContainsFunc(profiles, func(p aggregate.Profile) bool { return p.File != name(p.Rank) }),
		!slices.IsSortedFunc(profiles, func(a, b aggregate.Profile) int { return strings.Compare(a.File, b.File) }):
		t.Error("the profiles are not those of the files, in their order")
	case openFiles() > before:
		t.Errorf("%d files are left open", openFiles()-before)
	}
	if err := os.Symlink("nowhere", name(ranks)); err != nil {
		t.Fatal(err)
	}
	if _, err := (Loader{}).Profiles([]string{dir}); err == nil || err.Error() != "open "+name(ranks)+": no such file or directory" {
		t.Errorf("a file that cannot be opened gives %v", err)
	}
}
