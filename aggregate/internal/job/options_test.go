package job

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// With Node.js installed, the "node" of --map-by is a program too.
func TestOperandsAreNotTakenForTheProgram(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("PATH", dir)
	for _, name := range []string{"node", "app"} {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	for _, option := range []string{"--map-by", "--rank-by", "-bind-to", "--host", "-hosts", "--hostfile", "-f"} {
		p := parsePart(strings.Fields(option + " node -x LD_PRELOAD=other.so app -x 1"))
		if filepath.Base(p.program) != "app" || len(p.all("x")) != 1 {
			t.Errorf("%s: the program is %s, with the options %v", option, p.program, p.options)
		}
	}
}
