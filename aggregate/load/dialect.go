package load

import (
	"slices"

	"gomon/aggregate"
	"gomon/aggregate/internal/group"
	"gomon/monitor/prof"
)

// DialectNames lists the values of prof.Dialect, as the user chooses among them.
var DialectNames = []string{"auto", "new", "old"}

// settleDialects makes P2P and Internal mean the same in all of Open MPI's
// profiles. The files of a run decide together, since one rank's may not tell.
func (l Loader) settleDialects(profiles []aggregate.Profile) {
	ompi := ompiProfiles(profiles)
	names := ompiNames(ompi)
	for _, run := range group.By(ompi, func(p aggregate.Profile) string { return names[p.Profile].stem }) {
		old := l.isOldDialect(run)
		for _, p := range run {
			if old {
				swapInternal(p.Profile)
			}
			p.Dialect = prof.UnknownDialect
		}
	}
}

func (l Loader) isOldDialect(run []aggregate.Profile) bool {
	shows := func(d prof.Dialect) bool {
		return slices.ContainsFunc(run, func(p aggregate.Profile) bool { return p.Dialect == d })
	}
	has := func(kind prof.Kind) bool {
		return slices.ContainsFunc(run, func(p aggregate.Profile) bool { return len(p.FlowsOf(kind)) > 0 })
	}
	name := run[0].File
	switch {
	case shows(prof.NewDialect) && l.Dialect == prof.OldDialect:
		l.warn("%s has lines that only newer releases of Open MPI write, so --dialect old does not apply", name)
		return false
	case l.Dialect != prof.UnknownDialect:
		return l.Dialect == prof.OldDialect
	case shows(prof.NewDialect):
		return false
	case shows(prof.OldDialect):
		l.warn("%s is in the dialect of Open MPI 3.0, so its I rows are read as the application's and its E rows as the library's "+
			"(--dialect new overrides)", name)
		return true
	case has(prof.Internal) && !has(prof.P2P):
		l.warn("%s is ambiguous: it has only I rows, and is read in the dialect of Open MPI 3.0, where they are the application's, "+
			"with the pieces of collectives under pml_monitoring_enable 1; --dialect new reads them as the library's", name)
		return true
	case has(prof.P2P):
		l.warn("%s is ambiguous: it has no section titles or histograms, and its E rows are read as the application's; "+
			"if it is from Open MPI 3.0, where E and I are swapped, give --dialect old", name)
	}
	return false
}

func swapInternal(p *prof.Profile) {
	p.Observed &^= prof.KindsOf(prof.Internal)
	for i := range p.Flows {
		switch f := &p.Flows[i]; f.Kind {
		case prof.P2P:
			f.Kind = prof.Internal
			p.Observed |= prof.KindsOf(prof.Internal)
		case prof.Internal:
			f.Kind = prof.P2P
		}
	}
	p.Normalize()
}
