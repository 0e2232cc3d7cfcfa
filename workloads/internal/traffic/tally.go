package traffic

import (
	"fmt"
	"maps"
	"slices"

	"gomon/monitor/prof"
)

// Tally holds every number of a phase, on all its ranks.
type Tally map[Key]prof.Volume

// Key names one number, in the words used to report it.
type Key struct {
	Rank int
	What string
}

func (k Key) String() string { return fmt.Sprintf("rank %d, %s", k.Rank, k.What) }

func (t Tally) add(key Key, v prof.Volume) {
	if v.Add(t[key]); v != (prof.Volume{}) {
		t[key] = v
	}
}

// TallyOf sums profiles, planned or observed. Internal traffic depends on the
// library, and is left out. Communicators are known by their members.
func TallyOf(profiles []*prof.Profile) Tally {
	t := Tally{}
	for _, p := range profiles {
		members := map[prof.CommID]prof.Group{}
		for _, c := range p.Comms {
			// As GroupOf spells it, whatever spans the file had.
			members[c.ID] = prof.GroupOf(slices.Collect(c.Members.Ranks())...)
			for class, v := range c.Classes {
				t.add(Key{p.Rank, fmt.Sprintf("%s on [%s]", prof.Class(class), members[c.ID])}, v)
			}
		}
		for _, f := range p.Flows {
			if f.Kind != prof.Internal {
				t.addFlow(p, &f, members[f.Comm])
			}
		}
		for _, c := range p.Calls {
			t.add(Key{p.Rank, c.Function}, prof.Volume{Bytes: c.Bytes, Msgs: c.Calls})
		}
	}
	return t
}

func (t Tally) addFlow(p *prof.Profile, f *prof.Flow, comm prof.Group) {
	toward := "to"
	if f.Dir == prof.In {
		toward = "from"
	}
	for peer := range p.Peers(f) {
		flow := fmt.Sprintf("%s %s %d on [%s]", f.Kind, toward, peer, comm)
		t.add(Key{p.Rank, flow}, f.Volume)
		for _, bin := range f.Sizes {
			t.add(Key{p.Rank, fmt.Sprintf("%s, size bucket %d", flow, bin.Bucket)}, prof.Volume{Msgs: bin.Msgs})
		}
	}
}

// Diff returns a sentence for each number that differs, in a stable order. A key is printed as its name.
func Diff[K comparable](got, want map[K]prof.Volume) []string {
	both := map[K]prof.Volume{}
	maps.Copy(both, got)
	maps.Copy(both, want)
	var lines []string
	for key := range both {
		if g, w := got[key], want[key]; g != w {
			lines = append(lines, fmt.Sprintf("%v: got %d bytes in %d, want %d in %d", key, g.Bytes, g.Msgs, w.Bytes, w.Msgs))
		}
	}
	slices.Sort(lines)
	return lines
}
