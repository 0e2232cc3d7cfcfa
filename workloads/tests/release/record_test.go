package release

import (
	"flag"
	"os"
	"testing"

	"gomon/internal/must"
	"gomon/workloads/mpitest"
)

var newRelease = flag.String("record", "", "if the tree keeps the last release's promise, record it as the release with this `version`")

func TestMain(m *testing.M) { mpitest.Main(m) }

func TestReleaseStillWorks(t *testing.T) {
	const namesFile = "testdata/names.txt"
	names, help := currentNames(t)
	// Against all names, so that rewording a doc neither breaks a promise nor takes it back.
	for _, name := range lost(must.Read(t, namesFile), names) {
		t.Errorf("the last release had this, and it is gone or changed: %s", name)
	}
	if *newRelease == "" || t.Failed() {
		return
	}
	header := "# Release " + *newRelease + `, as "make release-record" wrote it.` + "\n"
	must.Succeed(t, os.WriteFile(namesFile, []byte(header+recordNames(documented(names, userDocs(t)+help))), 0o644))
}
