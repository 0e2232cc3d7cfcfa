package tree

import (
	"slices"
	"strings"
	"testing"

	"gomon/workloads/mpitest"
)

// list returns, for each package, the words of a `go list` template.
func list(t *testing.T, template string) map[string][]string {
	t.Helper()
	out := mpitest.Run(t, mpitest.Job{Args: []string{"go", "list", "-tags", "mpi", "-f", "{{.ImportPath}} " + template, "./..."},
		Dir: mpitest.Root(t), Bare: true})
	packages := map[string][]string{}
	for line := range strings.Lines(out.Stdout) {
		words := strings.Fields(line)
		packages[words[0]] = words[1:]
	}
	return packages
}

func under(path string, roots ...string) bool {
	return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(path+"/", root+"/") })
}

func TestImportsPointOneWay(t *testing.T) {
	// The first row that fits a package says all that it may reach outside the standard library.
	const libraries = "libraries"
	formats := []string{"gomon/monitor/prof", "gomon/monitor/counters", "gomon/monitor/hostfile",
		"gomon/monitor/jobfile", "gomon/monitor/outdir", "gomon/internal", libraries}
	andFormats := func(row ...string) []string { return append(row, formats...) }
	rules := [][]string{
		{"gomon/monitor/prof"},
		{"gomon/monitor/counters", "gomon/monitor/prof"},
		andFormats("gomon/monitor/hostfile"),
		andFormats("gomon/monitor/jobfile"),
		andFormats("gomon/monitor/outdir"),
		andFormats("gomon/internal"),
		andFormats("gomon/monitor", "gomon/monitor"),
		andFormats("gomon/interpose", "gomon/interpose", "gomon/monitor"),
		andFormats("gomon/cmd/libgomon", "gomon/interpose", "gomon/monitor"),
		andFormats("gomon/aggregate", "gomon/aggregate"),
		andFormats("gomon/cmd/monagg", "gomon/aggregate"),
		andFormats("gomon/cmd/pack", "gomon/aggregate"),
		andFormats("gomon/workloads", "gomon/workloads", "gomon/aggregate"),
		{"gomon/cmd/monbench", "gomon/workloads", "gomon/monitor/prof", libraries},
	}
	for path, deps := range list(t, `{{join .Deps " "}}`) {
		i := slices.IndexFunc(rules, func(rule []string) bool { return under(path, rule[0]) })
		if i < 0 {
			t.Errorf("%s has no place in the architecture", path)
			continue
		}
		for _, dep := range deps {
			root, _, _ := strings.Cut(dep, "/")
			if strings.Contains(root, ".") {
				root = libraries
			}
			if root == "gomon" && !under(dep, rules[i][1:]...) || root == libraries && !slices.Contains(rules[i], libraries) {
				t.Errorf("%s reaches %s", path, dep)
			}
		}
	}
}

func TestEachPackageSaysWhatItDoes(t *testing.T) {
	for path, doc := range list(t, "{{.Doc}}") {
		if len(doc) == 0 {
			t.Errorf("%s has no doc comment", path)
		}
	}
}
