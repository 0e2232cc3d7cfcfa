package tree

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gomon/workloads/mpitest"
)

const maxFilesInFolder = 24

var include = regexp.MustCompile(`(?m)^#include "(.*)\.h"`)

// cModules returns what each module of the shim includes. A module is x.c with x.h.
func cModules(t *testing.T) map[string][]string {
	t.Helper()
	modules, homes := map[string][]string{}, map[string]string{}
	for path, words := range list(t, `{{join .CFiles " "}} {{join .HFiles " "}}`) {
		if !under(path, "gomon/monitor", "gomon/interpose") {
			continue
		}
		if len(words) > maxFilesInFolder {
			t.Errorf("%s has %d files of C, and so more than one job", path, len(words))
		}
		for _, file := range words {
			module := strings.TrimSuffix(file, filepath.Ext(file))
			if home, found := homes[module]; found && home != path {
				t.Errorf("%s and %s both have a module %s", home, path, module)
			}
			homes[module] = path
			text, err := os.ReadFile(filepath.Join(mpitest.Root(t), strings.TrimPrefix(path, "gomon"), file))
			if err != nil {
				t.Fatal(err)
			}
			for _, match := range include.FindAllStringSubmatch(string(text), -1) {
				if match[1] != module {
					modules[module] = append(modules[module], match[1])
				}
			}
		}
	}
	return modules
}

// The compiler holds the order of the folders, unless an include goes around it by a path.
func TestCModulesHaveNoCycle(t *testing.T) {
	modules := cModules(t)
	if !slices.Contains(modules["tally"], "arena") {
		t.Fatalf("the shim's includes were not found: %v", modules)
	}
	done := map[string]bool{}
	var visit func(module string, path []string)
	visit = func(module string, path []string) {
		switch {
		case strings.Contains(module, "/"):
			t.Errorf("%s includes %s.h by a path", path[len(path)-1], module)
		case slices.Contains(path, module):
			t.Errorf("a cycle: %s", strings.Join(append(path[slices.Index(path, module):], module), " → "))
		case !done[module]:
			for _, next := range modules[module] {
				visit(next, append(slices.Clip(path), module))
			}
			done[module] = true
		}
	}
	for module := range modules {
		visit(module, nil)
	}
}
