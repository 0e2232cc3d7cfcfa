package history

import (
	"fmt"
	"strconv"

	"gomon/monitor/prof"
)

// phaseMarker starts the line that gives Open MPI's profiles a phase; 0 is none.
const phaseMarker = "Flushing phase "

func appendMarker(text []byte, index int) []byte {
	return fmt.Appendf(text, "%s%d:\n", phaseMarker, index)
}

// textOf writes a profile in the format that it was read from.
func textOf(p *prof.Profile) []byte {
	if p.Version > 0 {
		return prof.Marshal(p)
	}
	var text []byte
	if p.Phase.Index > 0 {
		text = appendMarker(text, p.Phase.Index)
	}
	if p.Phase.Flags&prof.Lossy != 0 {
		text = append(text, "# "+prof.SkippedTitle+"\n"...)
	}
	text = appendRows(append(text, "# POINT TO POINT\n"...), p, prof.KindsOf(prof.P2P, prof.Internal))
	text = appendRows(append(text, "# OSC\n"...), p, prof.KindsOf(prof.RMA))
	text = appendRows(append(text, "# COLLECTIVES\n"...), p, prof.KindsOf(prof.Coll))
	comms := p.Comms
	if len(comms) == 0 && p.Run.Size > 0 { // a log's D blocks were left out, and only they tell rank and size
		comms = []prof.Comm{{Name: "MPI_COMM_WORLD", Members: prof.Group{{Count: p.Run.Size, Step: 1}}}}
	}
	for _, c := range comms {
		text = fmt.Appendf(text, "D\t%s\tprocs:", c.Name)
		separator := byte(' ')
		for rank := range c.Members.Ranks() {
			text = strconv.AppendInt(append(text, separator), int64(rank), 10)
			separator = ','
		}
		if len(c.Members) == 0 {
			text = append(text, " (null)"...)
		}
		text = append(text, '\n')
		for class, v := range c.Classes {
			text = fmt.Appendf(text, "%s\t%d\t%d bytes\t%d msgs sent\n", prof.Class(class), p.Rank, v.Bytes, v.Msgs)
		}
	}
	return text
}

// appendRows writes the rows of Open MPI's monitor, each of which is one flow.
func appendRows(text []byte, p *prof.Profile, kinds prof.Kinds) []byte {
	for _, f := range p.Flows {
		if !kinds.Has(f.Kind) {
			continue
		}
		letter := [prof.NumKinds]byte{prof.P2P: 'E', prof.RMA: 'S', prof.Coll: 'C', prof.Internal: 'I'}[f.Kind]
		if f.Dir == prof.In {
			letter = 'R'
		}
		text = prof.AppendRow(text, p.Rank, &prof.Row{Letter: letter, Peer: f.Peer, Volume: f.Volume, Sizes: f.Sizes})
	}
	return text
}
