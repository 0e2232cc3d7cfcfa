package source

import (
	"cmp"
	"debug/elf"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// symbols are an object's functions, by address.
type symbols []elf.Symbol

func readSymbols(f *elf.File) symbols {
	all, err := f.Symbols()
	if err != nil {
		all, _ = f.DynamicSymbols()
	}
	all = slices.DeleteFunc(all, func(s elf.Symbol) bool {
		return elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Section == elf.SHN_UNDEF || s.Size == 0
	})
	slices.SortStableFunc(all, func(a, b elf.Symbol) int { return cmp.Compare(a.Value, b.Value) })
	return all
}

// covering does not settle for the nearest symbol: in a stripped object that is some other function.
func (s symbols) covering(address uint64) (elf.Symbol, bool) {
	i := sort.Search(len(s), func(i int) bool { return s[i].Value > address }) - 1
	if i < 0 || address-s[i].Value >= s[i].Size {
		return elf.Symbol{}, false
	}
	return s[i], true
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
