package source

import (
	"debug/elf"
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

func readSymbols(f *elf.File) (functions spans[*elf.Symbol]) {
	all, err := f.Symbols()
	if err != nil {
		all, _ = f.DynamicSymbols()
	}
	for i, s := range all {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Section != elf.SHN_UNDEF {
			functions.add([][2]uint64{{s.Value, s.Value + s.Size}}, &all[i])
		}
	}
	functions.sort()
	return functions
}

// moduleProcedure matches the symbols of gfortran, Intel's compilers and flang.
var moduleProcedure = regexp.MustCompile(`^(?:__(\w+)_MOD_(\w+)|([a-z]\w*)_mp_(\w+)_|_QM([a-z0-9_]+)P([a-z0-9_]+))$`)

// sourceName names the function that a symbol was made from.
// Compilers mark its clones, cold parts and OpenMP bodies with a suffix after a dot.
func sourceName(symbol string) string {
	name, _ := cutSuffix(symbol)
	if m := moduleProcedure.FindStringSubmatch(name); m != nil {
		return m[1] + m[3] + m[5] + "::" + m[2] + m[4] + m[6]
	}
	return demangle.Filter(name, demangle.NoParams, demangle.NoEnclosingParams, demangle.MaxLength(12))
}

// readable keeps the suffix, since an offset counts from the start of that part.
func readable(symbol string) string {
	_, suffix := cutSuffix(symbol)
	return sourceName(symbol) + suffix
}

func cutSuffix(symbol string) (name, suffix string) {
	// Go's own names have dots too, but no such suffix.
	if dot := strings.IndexByte(symbol, '.'); dot > 0 && compilerSuffix.MatchString(symbol[dot:]) {
		return symbol[:dot], symbol[dot:]
	}
	return symbol, ""
}

var compilerSuffix = regexp.MustCompile(`^\.(\d+|_omp_fn|omp_outlined\w*|cold|part|isra|constprop|lto_priv|localalias|llvm|__uniq)(\.|$)`)
