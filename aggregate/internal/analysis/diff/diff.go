package diff

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"gomon/aggregate"
	"gomon/monitor/prof"
)

// Side is one of the two runs, and where it came from.
type Side struct {
	Path string
	*aggregate.Run
}

// SideNames are those of the baseline and the new run.
var SideNames = [2]string{"A", "B"}

// Options say which traffic is compared.
type Options struct {
	View        aggregate.View
	Kinds       prof.Kinds // if not empty, instead of the view's
	Phase, Comm string
	Order       aggregate.Metric  // lists start with its largest change
	Locator     aggregate.Locator // if nil, sites are matched only within one build
}

// comparison is what all sections of a report share.
type comparison struct {
	Options
	*Report
	runs  [2]*aggregate.Run
	comms commMatch
}

// Compare reports what changed from the baseline a to b.
func Compare(a, b Side, options Options) (*Report, error) {
	c := &comparison{Options: options, runs: [2]*aggregate.Run{a.Run, b.Run}, Report: &Report{
		A: describe(a), B: describe(b), PerRank: a.Size != b.Size,
		Phases: []*Section{}, Doubts: []string{}, Notes: []string{},
	}}
	total, phases, err := c.choosePhases()
	if err != nil {
		return nil, err
	}
	all := append([]phasePair{total}, phases...)
	if err := c.chooseKinds(all); err != nil {
		return nil, err
	}
	if c.Comm != "" {
		if c.Comm, err = aggregate.CompleteComm(c.Comm, a.Run, b.Run); err != nil {
			return nil, err
		}
	}
	if c.comms, err = matchComms(c.runs, c.Comm); err != nil {
		return nil, err
	}
	c.weighOrigins(total)
	c.weighLabels(all)

	total = phasePair{total[0].Cached(), total[1].Cached()}
	c.SameRun, c.Measures = isSameRun(a.Run, b.Run), compareMeasures(total)
	c.Total, c.Time, c.OffNode = c.section(total), c.compareTimes(total), c.offNode(total)
	for _, pair := range phases {
		c.Phases = append(c.Phases, c.section(pair))
	}
	if len(phases) > 0 && a.Whole != nil && b.Whole != nil {
		c.Outside = outside(c.Total, c.Phases)
	}
	return c.Report, nil
}

// SameRunWarning explains [Report.SameRun].
const SameRunWarning = "A and B are the very same run, so nothing can have changed: is one of them stale?"

// isSameRun is false for two phases of one run.
func isSameRun(a, b *aggregate.Run) bool {
	return a.Start.Equal(b.Start) && slices.EqualFunc(a.Total().Profiles, b.Total().Profiles, func(p, q aggregate.Profile) bool {
		return reflect.DeepEqual(p.Profile, q.Profile)
	})
}

// chooseKinds settles on the kinds that every phase of both runs can answer for.
func (c *comparison) chooseKinds(pairs []phasePair) error {
	query := aggregate.Query{View: c.View, Kinds: c.Kinds}
	if c.Comm != "" {
		query.Comms = []prof.CommID{prof.WorldComm} // any one will show whether the kinds allow a choice
	}
	common, wanted := ^prof.Kinds(0), prof.Kinds(0)
	for _, pair := range pairs {
		for side, phase := range pair {
			if phase == nil {
				continue
			}
			kinds, err := phase.KindsFor(query)
			if err != nil {
				return onSide(side, err)
			}
			common, wanted = common&kinds, wanted|kinds
		}
	}
	if common != wanted {
		c.doubt("%s traffic is left out, since Open MPI's files without I rows do not keep it apart from p2p; --kind says what to compare", wanted&^common)
	}
	c.Kinds, c.KindNames = common, aggregate.KindNames(common)
	return nil
}

// onSide says which run an error is about, and keeps joined errors apart.
func onSide(side int, err error) error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		errs := slices.Clone(joined.Unwrap())
		errs[0] = onSide(side, errs[0])
		return errors.Join(errs...)
	}
	return fmt.Errorf("%s: %w", SideNames[side], err)
}

// outside returns what the whole runs hold beyond their phases.
func outside(whole *Section, phases []*Section) []KindChange {
	rest := slices.Clone(whole.Kinds)
	for _, phase := range phases {
		for i, k := range phase.Kinds {
			rest[i].A, rest[i].B = rest[i].A.Beyond(k.A), rest[i].B.Beyond(k.B)
		}
	}
	return rest
}
