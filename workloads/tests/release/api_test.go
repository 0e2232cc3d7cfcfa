package release

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/txtar"

	"gomon/internal/must"
	"gomon/workloads/launch"
)

// api is the types of a module.
type api struct {
	public []*types.Package          // those that others can import, and that export names
	all    map[string]*types.Package // by path, with all that they import
}

// loadAPI always uses MPICH, since cgo's types depend on mpi.h.
func loadAPI(t *testing.T, root string) api {
	t.Helper()
	must.Succeed(t, launch.MPICH.Check())
	roots, err := packages.Load(&packages.Config{
		Mode: packages.NeedName | packages.NeedImports | packages.NeedDeps | packages.NeedTypes, Dir: root,
		BuildFlags: []string{"-tags=mpi"}, Env: append(os.Environ(), "CGO_ENABLED=1", "CC="+launch.MPICH.CC),
	}, "./...")
	must.Succeed(t, err)
	if packages.PrintErrors(roots) > 0 {
		t.Fatal("the tree does not build")
	}
	a := api{all: map[string]*types.Package{}}
	for _, p := range roots {
		if p.Name != "main" && !strings.Contains(p.PkgPath+"/", "/internal/") && slices.ContainsFunc(p.Types.Scope().Names(), token.IsExported) {
			a.public = append(a.public, p.Types)
		}
	}
	for p := range packages.Postorder(roots) {
		a.all[p.PkgPath] = p.Types
	}
	slices.SortFunc(a.public, func(p, q *types.Package) int { return strings.Compare(p.Path(), q.Path()) })
	return a
}

// Import gives a record's declarations the packages of today.
func (a api) Import(path string) (*types.Package, error) {
	if p := a.all[path]; p != nil {
		return p, nil
	}
	return nil, os.ErrNotExist
}

// record returns an archive with the declarations of each public package. They
// are Go source because compiled export data is readable for only two Go releases.
func (a api) record() string {
	var archive txtar.Archive
	for _, p := range a.public {
		archive.Files = append(archive.Files, txtar.File{Name: p.Path(), Data: []byte(declarations(p))})
	}
	return string(txtar.Format(&archive))
}

// breaks lists the incompatible changes since a record.
func (a api) breaks(t *testing.T, record string) (changes []string) {
	t.Helper()
	files := txtar.Parse([]byte(record)).Files
	if len(files) == 0 {
		t.Error("the record has no package")
	}
	for _, file := range files {
		current := a.all[file.Name]
		if !slices.Contains(a.public, current) {
			changes = append(changes, file.Name+": package removed")
			continue
		}
		positions := token.NewFileSet()
		source, err := parser.ParseFile(positions, file.Name, file.Data, 0)
		must.Succeed(t, err)
		config := types.Config{Importer: a, IgnoreFuncBodies: true}
		old, err := config.Check(file.Name, positions, []*ast.File{source}, nil)
		if err != nil {
			changes = append(changes, "the released declarations no longer compile: "+err.Error())
			continue
		}
		if old.Name() != current.Name() {
			changes = append(changes, file.Name+": package renamed to "+current.Name())
		}
		for _, change := range apidiff.Changes(old, current).Changes {
			if !change.Compatible {
				changes = append(changes, file.Name+": "+change.Message)
			}
		}
	}
	return changes
}

func TestAPIBreaksAreFound(t *testing.T) {
	// Each case is a package: what was released, what it became, and the complaint.
	cases := map[string]struct{ old, new, want string }{
		"added":      {"type T struct{ A int }", "type T struct{ A, B int }; func (T) M() {}; func F() {}", ""},
		"private":    {"type T struct{ a int }; func f() {}", "type T struct{ b string }", ""},
		"opaque":     {"type T struct{ a []int }", "type T struct{ b func() }", ""},
		"constants":  {"const A, B, C, D = 1.0 / 3, 2.0, 'c', `d`", "const A, B, C, D = 1.0 / 3, 2.0, 'c', `d`", ""},
		"generic":    {"type T[E any] []E; func (T[E]) M(E) {}; func F[E ~int](E) {}", "type T[V any] []V; func (T[V]) M(V) {}; func F[V ~int](V) {}", ""},
		"suite":      {"func f() {}", "", ""},
		"internal/x": {"func F() {}", "", ""},
		"moved":      {"func F() {}", "", "package removed"},
		"removed":    {"func F() {}; func G() {}", "func G() {}", "F: removed"},
		"signature":  {"func F(int) {}", "func F(int, ...int) {}", "F: changed"},
		"field":      {"type T struct{ A, B int }", "type T struct{ A int }", "T.B: removed"},
		"receiver":   {"type T int; func (T) M() {}", "type T int; func (*T) M() {}", "T.M: removed"},
		"method":     {"type I interface{ M() }", "type I interface{ M(); N() }", "I.N: added"},
		"value":      {"const C = 1", "const C = 2", "C: value changed"},
		"comparable": {"type T struct{ a int }", "type T struct{ a []int }", "comparable"},
		"promoted":   {"type t struct{ A int }; type T struct{ t }", "type t struct{}; type T struct{ t }", "A: removed"},
		"returned":   {"type t int; func (t) M() {}; func F() t { return 0 }", "type t int; func F() t { return 0 }", "M: removed"},
		"imported":   {`import "io"; var V io.Reader`, `import "io"; var V io.Writer`, "V: changed"},
	}
	before, after := t.TempDir(), t.TempDir()
	write := func(root, path, text string) {
		must.Succeed(t, os.MkdirAll(filepath.Join(root, filepath.Dir(path)), 0o755))
		must.Succeed(t, os.WriteFile(filepath.Join(root, path), []byte(text), 0o644))
	}
	write(before, "go.mod", "module m\ngo 1.26\n")
	write(after, "go.mod", "module m\ngo 1.26\n")
	for name, c := range cases {
		const head = "//go:build mpi\n\npackage p\n"
		write(before, name+"/p.go", head+c.old)
		if c.new != "" {
			write(after, name+"/p.go", head+c.new)
		}
	}
	changes := loadAPI(t, after).breaks(t, loadAPI(t, before).record())
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		own := slices.DeleteFunc(slices.Clone(changes), func(change string) bool { return !strings.Contains(change, "m/"+name+":") })
		got, want := strings.Join(own, "; "), cases[name].want
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
