package prof

import (
	"bytes"
	"errors"
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// ompiState follows the layout of Open MPI's own files. They have no end mark,
// so a section or a D block that stops early is the only sign of truncation.
type ompiState struct {
	begun, completed int   // first and last section titles seen
	comm             *Comm // of the D line whose class lines are due
	due              Class
	blocks           []ompiBlock // since the last first title
	writers          []int       // up to two of the ranks that wrote since then
}

// ompiBlock is a D block, and the rank on its class lines.
type ompiBlock struct {
	rank int
	comm *Comm
}

func (r *reader) ompiTitle(text []byte) {
	switch string(bytes.TrimSpace(text)) {
	case "POINT TO POINT":
		r.ompi.begun++
		r.assignBlocks()
	case "COLLECTIVES":
		r.ompi.completed++
	}
}

func (s *ompiState) sawWriter(rank int) {
	if len(s.writers) < 2 && !slices.Contains(s.writers, rank) {
		s.writers = append(s.writers, rank)
	}
}

// assignBlocks gives the D blocks to the rank that wrote them. Their own lines
// are the last resort: for an intercommunicator they name a rank of the other side.
func (r *reader) assignBlocks() {
	s := &r.ompi
	for _, block := range s.blocks {
		if len(s.writers) == 1 {
			block.rank = s.writers[0]
		}
		r.draft(block.rank).foldComm(block.comm)
	}
	s.blocks, s.writers = nil, nil
}

func (s *ompiState) unfinished() error {
	return fmt.Errorf("the profile is truncated or out of order: the last D line has no %s line", s.due)
}

// describe reads a D line. Open MPI's communicators have no identity, so name
// and members stand in for one.
func (s *ompiState) describe(f *fields) error {
	const label = "procs:"
	at := bytes.LastIndex(f.rest, []byte(label))
	if at < 0 {
		return nil
	}
	if s.comm != nil {
		return s.unfinished()
	}
	name, list := bytes.TrimSpace(f.rest[:at]), bytes.TrimSpace(f.rest[at+len(label):])
	c := &Comm{ID: WorldComm, Name: string(name)}
	if c.Name != "MPI_COMM_WORLD" {
		hash := fnv.New64a()
		hash.Write(name)
		hash.Write([]byte{0})
		hash.Write(list)
		c.ID = max(CommID(hash.Sum64()), WorldComm+1)
	}
	for len(list) > 0 && string(list) != "(null)" {
		var item []byte
		if item, list, _ = cut(list, ','); string(item) == "-1" {
			c.Members.Append(Foreign)
		} else {
			c.Members.Append(f.toRank("member", item, MaxRanks))
		}
	}
	s.comm, s.due = c, OneToAll
	return f.err
}

// ompiClass reads an O2A, A2O or A2A line. The last of them completes a D block.
func (r *reader) ompiClass(class Class, f *fields) error {
	s := &r.ompi
	unused := f.skip("-1") // a communicator that Open MPI never looked into
	if !unused && !f.atNumber() {
		return nil
	}
	if s.comm == nil || class != s.due {
		return fmt.Errorf("this %s line is not in its place after a D line", class)
	}
	rank := 0
	if !unused {
		rank = f.rank("rank", MaxRanks)
	}
	c := s.comm
	c.Classes[class] = f.volume()
	if s.due++; s.due < NumClasses {
		return f.err
	}
	s.comm = nil
	if !unused && f.err == nil {
		s.blocks = append(s.blocks, ompiBlock{rank, c})
	}
	if c.ID == WorldComm {
		s.sawWriter(rank)
	}
	return f.err
}

// foldComm adds c to the profile; one that was freed and made again is listed twice.
func (d *draft) foldComm(c *Comm) {
	i, repeated := d.commIndex[c.ID]
	if !repeated {
		d.commIndex[c.ID] = len(d.Comms)
		d.Comms = append(d.Comms, *c)
		return
	}
	for class, v := range c.Classes {
		d.Comms[i].Classes[class].Add(v)
	}
}

func (r *reader) finishOMPI() error {
	r.assignBlocks()
	switch s := &r.ompi; {
	case r.doubt != nil:
		return r.doubt
	case s.comm != nil:
		return s.unfinished()
	case s.begun > s.completed:
		return errors.New(`the profile is truncated: it ends before its "# COLLECTIVES" line`)
	case s.begun > 0 && len(r.open) == 0:
		if _, rank, ok := SplitName(r.name); ok {
			r.draft(rank)
		}
	}
	for _, rank := range slices.Sorted(maps.Keys(r.open)) {
		d := r.open[rank]
		if err := d.flowsFromRows(); err != nil {
			return err
		}
		if world := d.Comm(WorldComm); world != nil {
			d.Run.Size = world.Members.Size()
		}
		r.emit(d.Profile)
	}
	return nil
}

var letterKinds = [256]Kind{'E': P2P, 'I': Internal, 'S': RMA, 'R': RMA, 'C': Coll}

// flowsFromRows keeps each row as it stands: a C row points out, whichever way
// its data went, and a histogram covers both the E and the I row of its peer.
func (d *draft) flowsFromRows() error {
	d.sortRows()
	d.Observed = KindsOf(P2P, RMA, Coll)
	d.Flows = make([]Flow, len(d.rows))
	for i, row := range d.rows {
		if i > 0 && compareRows(d.rows[i-1].Row, row.Row) == 0 {
			return errorAt(row.line, "rank %d has a second %c line for peer %d, after line %d: give each phase or run a file of its own",
				d.Rank, row.Letter, row.Peer, d.rows[i-1].line)
		}
		d.Flows[i] = Flow{Kind: letterKinds[row.Letter], Peer: row.Peer, Volume: row.Volume, Sizes: row.Sizes}
		if row.Letter == 'R' {
			d.Flows[i].Dir = In
		}
		d.Observed |= KindsOf(d.Flows[i].Kind)
	}
	d.Normalize()
	return nil
}

// SplitName takes apart a path of the form <prefix>.<rank>.prof.
func SplitName(path string) (prefix string, rank int, ok bool) {
	stem, isProfile := strings.CutSuffix(path, ".prof")
	dot := strings.LastIndexByte(stem, '.')
	n, err := strconv.ParseUint(stem[dot+1:], 10, 32)
	if !isProfile || dot < 0 || err != nil || n >= MaxRanks {
		return "", 0, false
	}
	return stem[:dot], int(n), true
}
