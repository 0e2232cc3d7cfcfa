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

func flowKey(rank int, kind prof.Kind, dir prof.Direction, comm prof.Group, peer int) Key {
	toward := "to"
	if dir == prof.In {
		toward = "from"
	}
	return Key{rank, fmt.Sprintf("%s %s %d on [%s]", kind, toward, peer, comm)}
}

func binKey(flow Key, bucket uint8) Key {
	return Key{flow.Rank, fmt.Sprintf("%s, size bucket %d", flow.What, bucket)}
}

func classKey(rank int, class prof.Class, comm prof.Group) Key {
	return Key{rank, fmt.Sprintf("%s on [%s]", class, comm)}
}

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
				t.add(classKey(p.Rank, prof.Class(class), members[c.ID]), v)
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
	for peer := range p.Peers(f) {
		key := flowKey(p.Rank, f.Kind, f.Dir, comm, peer)
		t.add(key, f.Volume)
		for _, bin := range f.Sizes {
			t.add(binKey(key, bin.Bucket), prof.Volume{Msgs: bin.Msgs})
		}
	}
}

// Diff returns a sentence for each number that differs, in a stable order.
func Diff(got, want Tally) []string {
	both := Tally{}
	maps.Copy(both, got)
	maps.Copy(both, want)
	var lines []string
	for key := range both {
		if g, w := got[key], want[key]; g != w {
			lines = append(lines, fmt.Sprintf("rank %d, %s: got %d bytes in %d, want %d in %d",
				key.Rank, key.What, g.Bytes, g.Msgs, w.Bytes, w.Msgs))
		}
	}
	slices.Sort(lines)
	return lines
}
