package release

import (
	"fmt"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var identifier = regexp.MustCompile(`[\pL_][\pL\d_]*`)

// declarations writes, as Go source with empty bodies, what a package exports and
// the unexported types that this mentions.
func declarations(p *types.Package) string {
	w := writer{p, map[string]string{}}
	var body string
	names := slices.DeleteFunc(p.Scope().Names(), func(name string) bool { return !token.IsExported(name) })
	for i := 0; i < len(names); i++ {
		text := w.object(p.Scope().Lookup(names[i]))
		body += text + "\n"
		for _, word := range identifier.FindAllString(text, -1) {
			if _, isType := p.Scope().Lookup(word).(*types.TypeName); isType && !slices.Contains(names, word) {
				names = append(names, word)
			}
		}
	}
	head := "package " + p.Name() + "\n"
	for _, name := range slices.Sorted(maps.Keys(w.imports)) {
		head += fmt.Sprintf("import %s %q\n", name, w.imports[name])
	}
	return head + body
}

type writer struct {
	pkg     *types.Package
	imports map[string]string // from name to path
}

func (w writer) qualify(p *types.Package) string {
	if p == w.pkg {
		return ""
	}
	name := p.Name()
	for w.pkg.Scope().Lookup(name) != nil || w.imports[name] != "" && w.imports[name] != p.Path() {
		name += "_"
	}
	w.imports[name] = p.Path()
	return name
}

func (w writer) typ(t types.Type) string { return types.TypeString(t, w.qualify) }

func (w writer) object(object types.Object) string {
	switch object := object.(type) {
	case *types.Const:
		return w.constant(object)
	case *types.Func:
		return types.ObjectString(object, w.qualify) + " {}"
	case *types.TypeName:
		if named, ok := object.Type().(*types.Named); ok {
			return w.named(named)
		}
	}
	return types.ObjectString(object, w.qualify)
}

func (w writer) constant(c *types.Const) string {
	// The first factor keeps the kind of an untyped constant, and a fraction exact.
	value := c.Val().ExactString()
	basic := c.Type().Underlying().(*types.Basic)
	if basic.Info()&types.IsFloat != 0 {
		value = "1.0 * " + value
	} else if basic.Kind() == types.UntypedRune {
		value = `'\x01' * ` + value
	}
	if basic.Info()&types.IsUntyped != 0 {
		return fmt.Sprintf("const %s = %s", c.Name(), value)
	}
	return fmt.Sprintf("const %s %s = %s", c.Name(), w.typ(c.Type()), value)
}

func (w writer) named(t *types.Named) string {
	text := "type " + w.typ(t) + " " + w.typ(withoutPrivateFields(t.Underlying()))
	for method := range t.Methods() {
		// An unexported method counts too: it may be what satisfies an exported interface.
		if method.Exported() || w.inInterface(method.Name()) {
			signature := method.Signature()
			text += fmt.Sprintf("\nfunc (%s) %s%s {}", w.typ(signature.Recv().Type()), method.Name(), strings.TrimPrefix(w.typ(signature), "func"))
		}
	}
	return text
}

func (w writer) inInterface(method string) bool {
	return slices.ContainsFunc(w.pkg.Scope().Names(), func(name string) bool {
		t := w.pkg.Scope().Lookup(name).Type()
		found, _, _ := types.LookupFieldOrMethod(t, false, w.pkg, method)
		return types.IsInterface(t) && found != nil
	})
}

// withoutPrivateFields keeps of a struct what other packages can tell: its
// exported and embedded fields, and whether it is comparable.
func withoutPrivateFields(t types.Type) types.Type {
	whole, ok := t.(*types.Struct)
	if !ok {
		return t
	}
	fields := slices.DeleteFunc(slices.Collect(whole.Fields()), func(f *types.Var) bool { return !f.Exported() && !f.Embedded() })
	if types.Comparable(types.NewStruct(fields, nil)) && !types.Comparable(whole) {
		fields = append(fields, types.NewField(token.NoPos, nil, "_", types.NewSlice(types.Typ[types.Int]), false))
	}
	return types.NewStruct(fields, nil)
}
