package main

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gomon/workloads/launch"
	"gomon/workloads/mpitest"
)

func TestMain(m *testing.M) { mpitest.Main(m) }

func wrappers() map[string]function {
	bySymbol := map[string]function{}
	for _, f := range functions() {
		bySymbol[f.symbol] = f
	}
	return bySymbol
}

func TestABITablesMatchHeaders(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		table := map[launch.Family]string{launch.OpenMPIFamily: "abi_open_mpi", launch.MPICHFamily: "abi_mpich"}[mpi.Family]
		if mpi == launch.StandardABI {
			table = "abi_standard"
		}
		program := mpitest.Compile(t, mpi, "testdata/abi.c", "-DTABLE="+table, "-I"+mpitest.Root(t)+"/monitor/internal/base", "-ldl")
		if differences := output(t, mpi, program); differences != "" {
			t.Errorf("%s:\n%s", table, differences)
		}
	})
}

func TestEveryFunctionIsWrappedOrHasAReason(t *testing.T) {
	wrapped := wrappers()
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		names := slices.AppendSeq(definitions(libraries(t, mpi)[0]), maps.Keys(declarations(t, mpi)))
		slices.Sort(names)
		for _, name := range slices.Compact(names) {
			if _, found := wrapped[name]; !found && !hasReason(name) {
				t.Errorf("%s needs a row in calls.go or a reason in unwrapped_test.go", name)
			}
		}
	})
}

// A pattern that covers a counted call would hide the loss of its row.
func TestNoReasonCoversACountedCall(t *testing.T) {
	for _, f := range functions() {
		if f.audience == application && hasReason(f.symbol) {
			t.Errorf("%s is wrapped, and listed as not wrapped", f.symbol)
		}
	}
}

// fitting returns the header's types that a wrapper's parameter may stand for.
func fitting(f function, p param) *regexp.Regexp {
	const narrow, wide = `int`, `(MPI_Aint|MPI_Count|MPI_Offset)`
	pattern := map[string]string{
		"int ": narrow, "int64_t ": wide, "void *": `.*\*\)?`,
		"handle ": `MPI_(Comm|Errhandler|File|Group|Info|Op|Request|Session|Win|T_pvar_handle|T_pvar_session)`,
	}[strings.TrimSuffix(f.declare(p), p.name)]
	switch {
	case p.isDatatype:
		pattern = `MPI_Datatype`
	case p.isCounts && f.Large():
		pattern = wide + ` \*`
	case p.isCounts:
		pattern = narrow + ` \*`
	}
	return regexp.MustCompile(`^(const )?` + pattern + `$`)
}

func TestParametersMatchHeaders(t *testing.T) {
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		declared, defined := declarations(t, mpi), definitions(libraries(t, mpi)[0])
		for _, f := range functions() {
			// The shim reads a partitioned call's count as an int just where the library has a large-count form too.
			if (f.symbol == "MPI_Psend_init" || f.symbol == "MPI_Precv_init") && slices.Contains(defined, f.symbol+"_c") {
				f.params = slices.Clone(f.params)
				f.params[slices.Index(f.params, parseParam("count:wide"))].kind = integer
			}
			types, found := declared[f.symbol]
			types = slices.DeleteFunc(types, func(name string) bool { return name == "void" })
			if found && !slices.EqualFunc(f.params, types, func(p param, name string) bool { return fitting(f, p).MatchString(name) }) {
				t.Errorf("%s takes (%s), but its wrapper takes (%s)", f.symbol, strings.Join(types, ", "), f.Params())
			}
		}
	})
}

// Between them, the headers leave no wrapper unchecked.
func TestEveryWrapperIsDeclared(t *testing.T) {
	newer := map[*mpitest.MPI]string{
		launch.OpenMPI5: `MPIX_Comm_iagree`,
		launch.MPICH5:   `Request_get_status_* Buffer_*flush *flush_buffer *_detach_buffer MPIX_Comm_get_failed *_errhandler_x`,
	}
	// These are newer than any release here. They have the parameters of the plain calls, which are checked, and the last a request too.
	unreleased := []string{"MPI_Psend_init_c", "MPI_Precv_init_c", "MPIX_Comm_ishrink"}

	openMPI, mpich := declarations(t, launch.OpenMPI), declarations(t, launch.MPICH)
	for symbol := range wrappers() {
		isNewer := slices.Contains(unreleased, symbol) || matches(newer[launch.OpenMPI5], symbol) || matches(newer[launch.MPICH5], symbol)
		if !isNewer && cmp.Or(len(openMPI[symbol]), len(mpich[symbol])) == 0 {
			t.Errorf("no header declares %s", symbol)
		}
	}
	mpitest.ForEachOf(t, mpitest.Only(launch.OpenMPI5, launch.MPICH5), func(t *testing.T, mpi *mpitest.MPI) {
		declared := declarations(t, mpi)
		for symbol := range wrappers() {
			if matches(newer[mpi], symbol) && declared[symbol] == nil {
				t.Errorf("the header does not declare %s", symbol)
			}
		}
	})
}

// A library's call by an MPI_ name would count as the application's, unless the
// wrapper looks at who is calling.
func TestLibrariesCallOnlyGuardedNames(t *testing.T) {
	wrapped := wrappers()
	mpitest.ForEach(t, func(t *testing.T, mpi *mpitest.MPI) {
		called := references(t, mpi, libraries(t, mpi))
		if mpi.Family == launch.OpenMPIFamily && !slices.Contains(called, "MPI_Put") {
			t.Errorf("ROMIO's call of MPI_Put is not among %q", called)
		}
		for _, name := range called {
			if f, found := wrapped[name]; found && f.audience == application && !f.alsoInternal {
				t.Errorf("the library calls %s, which is not marked alsoInternal", name)
			}
		}
	})
}
