package tree

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gomon/internal/must"
	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

var (
	shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")
	link       = regexp.MustCompile(`\]\(([^)#]*)(?:#([^)]*))?\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug  = regexp.MustCompile(`[^\w -]`)
)

// The lines that call make are left to the tests of make and to CI, which runs
// the demo and this suite; here they must name targets that exist.
func TestReadmeCommandsRun(t *testing.T) {
	root, dir, mpi := mpitest.Root(t), t.TempDir(), launch.OpenMPI
	for name, target := range map[string]string{"build/lib/libgomon.so": mpitest.Shim(t), "build/bin/monagg": mpitest.Monagg(t)} {
		must.Succeed(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o777))
		must.Succeed(t, os.WriteFile(filepath.Join(dir, name), []byte(must.Read(t, target)), 0o777))
	}
	must.Succeed(t, os.WriteFile(filepath.Join(dir, "app"), []byte("#!/bin/sh\nexec "+mpitest.Monbench(t, mpi)+" tokenring\n"), 0o777))
	must.Succeed(t, os.WriteFile(filepath.Join(dir, "mpirun"), []byte("#!/bin/sh\nexec "+mpi.Launcher+" \"$@\"\n"), 0o777))
	env := append(slices.Clone(mpi.Env), "PATH="+dir+":"+os.Getenv("PATH"))

	ran := 0
	for _, block := range shellBlock.FindAllStringSubmatch(must.Read(t, filepath.Join(root, "README.md")), -1) {
		for line := range strings.Lines(block[1]) {
			if words := strings.Fields(strings.Split(line, "#")[0]); words[0] != "make" {
				mpitest.Run(t, mpitest.Job{Args: []string{"sh", "-c", line}, Dir: dir, Env: env, Bare: true})
				ran++
			} else if len(words) > 1 && !strings.Contains(must.Read(t, filepath.Join(root, "Makefile")), "\n"+words[1]+":") {
				t.Errorf("there is no target for %q", line)
			}
		}
	}
	if files := (&mpitest.Result{Dir: dir}).Files(t); ran < 2 || !slices.Contains(files, "prof/output.3.prof") {
		t.Errorf("%d commands left %q", ran, files)
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	root := mpitest.Root(t)
	readme := filepath.Join(root, "README.md")
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	for _, page := range append(pages, readme) {
		if page != readme && !strings.Contains(must.Read(t, readme), "(docs/"+filepath.Base(page)+")") {
			t.Errorf("the README does not list %s", page)
		}
		for _, match := range link.FindAllStringSubmatch(must.Read(t, page), -1) {
			target := filepath.Join(filepath.Dir(page), match[1])
			if match[1] == "" {
				target = page
			}
			if _, err := os.Stat(target); err != nil || match[2] != "" && !slices.Contains(anchors(must.Read(t, target)), match[2]) {
				t.Errorf("%s: nothing is at %s", page, match[0])
			}
		}
	}
}

func anchors(page string) (slugs []string) {
	for _, match := range heading.FindAllStringSubmatch(page, -1) {
		slugs = append(slugs, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return slugs
}
