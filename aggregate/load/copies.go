package load

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"gomon/aggregate"
	"gomon/aggregate/internal/group"
	"gomon/aggregate/internal/units"
)

func rankOf(p aggregate.Profile) int { return p.Rank }

// dropCopies orders the profiles by rank and leaves one of each.
func (l Loader) dropCopies(p *aggregate.Phase) error {
	p.Profiles = group.SortedBy(p.Profiles, rankOf, cmp.Compare)
	var copies []string
	kept := p.Profiles[:1]
	for _, next := range p.Profiles[1:] {
		switch last := kept[len(kept)-1]; {
		case last.Rank != next.Rank:
			kept = append(kept, next)
		case next.Supersedes(last.Profile):
			kept[len(kept)-1] = next
		case last.Supersedes(next.Profile), isCounters(last.File) != isCounters(next.File), next.CutShort():
			// Counters beside the profile that was made of them, or an earlier reading of them.
		case reflect.DeepEqual(last.Profile, next.Profile):
			if !joins(last.File, next.File) && !joins(next.File, last.File) {
				copies = append(copies, next.File)
			}
		default:
			return fmt.Errorf("%s and %s both hold rank %d of %s, and they differ", last.File, next.File, next.Rank, p.Title())
		}
	}
	if p.Profiles = kept; copies != nil {
		l.warn("%s was given more than once and is counted once; the copies are in %s", p.Title(), units.Abridge(slices.Compact(copies)))
	}
	return nil
}

// joins reports whether merged has the name of the file that part is merged into.
func joins(merged, part string) bool { return merged != part && merged == prefixOf(part)+extension }
