package compat

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"os"
	"slices"
	"strings"

	"gomon/aggregate/internal/view/export"
	"gomon/monitor/jobfile"
	"gomon/monitor/prof"
)

// Traffic is the E, I, S, R and C lines of a file, without their direction. Its size
// grows with the file, not with the square of the ranks.
type Traffic struct {
	Compact    bool // some C lines were worked out from records
	Overlapped bool // the file holds both a whole run and phases

	links   [][]link // by rank; each line stands at both its ends
	uniform []uniformFlow
	ranks   [256]int // by letter: one more than the highest rank on such a line
	total   prof.Volume
	err     error
}

type link struct {
	prof.Volume
	peer   int32
	letter byte
}

// uniformFlow is the C lines that a uniform collective of a compact profile stands for.
type uniformFlow struct {
	prof.Volume
	rank, peers int
	comm        *prof.Comm
}

// ReadTraffic reads a file of one or more ranks, and of one or more phases.
func ReadTraffic(path string) (*Traffic, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read from
	read := readProfiles
	if strings.HasSuffix(path, jobfile.Extension) {
		read = readJob
	}
	t, err := read(file, path)
	if err == nil && t.err != nil {
		err = fmt.Errorf("%s: %w", path, t.err)
	}
	return t, err
}

func readProfiles(file io.Reader, path string) (*Traffic, error) {
	t := &Traffic{}
	var whole, phased bool
	add := func(p *prof.Profile) {
		whole, phased = whole || p.Phase.Index == 0, phased || p.Phase.Index > 0
		t.addProfile(p)
	}
	err := readText(file, path, func(text io.Reader) error { return prof.Scan(text, path, add, t.addRow) })
	t.Overlapped = whole && phased
	return t, err
}

// readJob takes a job file's whole run, or its phases if it has none.
func readJob(file io.Reader, path string) (*Traffic, error) {
	var whole, phases Traffic
	t := &phases
	add := func(p *prof.Profile) {
		if p.Phase.Index > 0 {
			phases.addProfile(p)
		} else {
			t = &whole
			whole.addProfile(p)
		}
	}
	_, err := jobfile.Read(file, path, func(m jobfile.Member) error {
		name := path + "/" + m.Name
		return readText(m, name, func(text io.Reader) error { return prof.Scan(text, name, add, phases.addRow) })
	})
	return t, err
}

func (t *Traffic) addProfile(p *prof.Profile) {
	for _, row := range p.Rows() {
		t.addRow(p.Rank, row)
	}
	if p.Phase.Flags&prof.Compact == 0 {
		return
	}
	for i := range p.Flows {
		f := &p.Flows[i]
		if local, _ := p.Reach(f); f.Kind != prof.Coll || local == 0 || t.err != nil {
			continue
		}
		t.Compact = true
		if !f.Uniform() {
			t.addRow(p.Rank, prof.Row{Letter: 'C', Peer: f.Peer, Volume: f.Volume})
			continue
		}
		highest := p.Rank
		for peer := range p.Peers(f) {
			highest = max(highest, peer)
		}
		if t.admit('C', highest, f.Volume) {
			t.uniform = append(t.uniform, uniformFlow{f.Volume, p.Rank, f.Peer, p.Comm(f.Comm)})
		}
	}
}

func (t *Traffic) addRow(rank int, row prof.Row) {
	if t.admit(row.Letter, max(rank, row.Peer), row.Volume) {
		t.links[rank] = append(t.links[rank], link{row.Volume, int32(row.Peer), row.Letter})
		t.links[row.Peer] = append(t.links[row.Peer], link{row.Volume, int32(rank), row.Letter})
	}
}

// admit makes room for a line, unless it passes a limit.
func (t *Traffic) admit(letter byte, highest int, v prof.Volume) bool {
	t.total.Add(v)
	switch {
	case t.err != nil:
	case highest >= export.MaxDenseRanks:
		t.err = fmt.Errorf(".mat files are dense, and limited to %d ranks, but the file names rank %d: use monagg matrix --format csv",
			export.MaxDenseRanks, highest)
	case bits.Len64(v.Bytes|v.Msgs|t.total.Bytes|t.total.Msgs) == 64: // a cell of the diagonal holds its lines twice
		t.err = errors.New("the counts reach 2^63, which is the limit")
	default:
		t.ranks[letter] = max(t.ranks[letter], highest+1)
		if more := highest + 1 - len(t.links); more > 0 {
			t.links = append(t.links, make([][]link, more)...)
		}
	}
	return t.err == nil
}

// size returns the number of rows that the lines with these letters call for.
func (t *Traffic) size(letters string) int {
	return t.ranks[slices.MaxFunc([]byte(letters), func(a, b byte) int { return cmp.Compare(t.ranks[a], t.ranks[b]) })]
}

// fill sets row to the traffic between rank and each peer, both ways together.
func (t *Traffic) fill(row []prof.Volume, rank int, letters string) {
	clear(row)
	for _, l := range t.links[rank] {
		if strings.IndexByte(letters, l.letter) >= 0 {
			row[l.peer].Add(l.Volume)
		}
	}
	if !strings.Contains(letters, "C") {
		return
	}
	for i := range t.uniform {
		if f := &t.uniform[i]; f.rank == rank {
			for peer := range f.comm.Peers(rank, f.peers) {
				if peer != prof.Foreign {
					row[peer].Add(f.Volume)
				}
			}
		} else if f.reaches(rank) {
			row[f.rank].Add(f.Volume)
		}
	}
}

func (f *uniformFlow) reaches(other int) bool {
	_, member := f.comm.PeerGroup().Position(other)
	return member && (f.peers == prof.AllPeers || f.comm.CountPeers(other, f.peers) < f.comm.CountPeers(f.rank, f.peers))
}
