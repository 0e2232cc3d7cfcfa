package mpitest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gomon/internal/must"
	"gomon/monitor/prof"
	"gomon/workloads/internal/traffic"
)

// Phase holds the profiles written under one prefix, indexed by rank.
type Phase []*prof.Profile

// Phase loads the files under a prefix such as "prof/output", which is taken
// from the job's directory. It fails the test if a rank's file is missing.
func (r *Result) Phase(t testing.TB, prefix string) Phase {
	t.Helper()
	if !filepath.IsAbs(prefix) {
		prefix = filepath.Join(r.Dir, prefix)
	}
	var phase Phase
	for rank := 0; ; rank++ {
		path := fmt.Sprintf("%s.%d.prof", prefix, rank)
		if !exists(path) {
			// Open MPI's own files do not give the size of the job.
			if rank == 0 || rank < phase[0].Run.Size {
				t.Fatalf("%s is missing; the job wrote %q\n%s", path, r.Files(t), r.Stderr)
			}
			return phase
		}
		profiles, err := prof.ReadFile(path)
		must.Succeed(t, err)
		if len(profiles) != 1 || profiles[0].Rank != rank {
			t.Fatalf("%s does not hold just the profile of rank %d", path, rank)
		}
		phase = append(phase, profiles[0])
	}
}

// Files lists the files in and below the job's directory, in lexical order.
func (r *Result) Files(t testing.TB) []string {
	t.Helper()
	var files []string
	must.Succeed(t, fs.WalkDir(os.DirFS(r.Dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	}))
	return files
}

// Pair names a standard line of a profile, such as "E 0 1".
type Pair struct {
	Letter     byte
	Rank, Peer int
}

func (p Pair) String() string { return fmt.Sprintf("%c %d %d", p.Letter, p.Rank, p.Peer) }

// Counts is the traffic on each standard line of a phase.
type Counts map[Pair]prof.Volume

// Add adds msgs messages, of bytes in all, to a line.
func (c Counts) Add(letter byte, rank, peer int, bytes, msgs uint64) {
	pair := Pair{letter, rank, peer}
	c[pair] = prof.Volume{Bytes: c[pair].Bytes + bytes, Msgs: c[pair].Msgs + msgs}
}

// Counts returns the phase's standard lines that start with one of letters.
func (p Phase) Counts(letters string) Counts {
	counts := Counts{}
	for _, profile := range p {
		for _, row := range profile.Rows() {
			if strings.IndexByte(letters, row.Letter) >= 0 {
				counts.Add(row.Letter, profile.Rank, row.Peer, row.Bytes, row.Msgs)
			}
		}
	}
	return counts
}

// Expect checks that the phase's E, S, R and C lines are exactly want. I lines
// depend on the library, and are left out.
func (p Phase) Expect(t testing.TB, want Counts) {
	t.Helper()
	p.Counts("ESRC").Expect(t, want)
}

// ExpectRows is Expect with want written as for ParseCounts.
func (p Phase) ExpectRows(t testing.TB, want string) {
	t.Helper()
	p.Expect(t, ParseCounts(t, want))
}

// Expect fails the test, naming each line that differs, unless c equals want.
func (c Counts) Expect(t testing.TB, want Counts) {
	t.Helper()
	if wrong := traffic.Diff(c, want); wrong != nil {
		t.Errorf("wrong counts:\n%s", strings.Join(wrong, "\n"))
	}
}

// ParseCounts reads rows of the form "LETTER RANK PEER BYTES MSGS", separated
// by newlines or semicolons. Rows for the same pair add up.
func ParseCounts(t testing.TB, rows string) Counts {
	t.Helper()
	counts := Counts{}
	for row := range strings.Lines(strings.ReplaceAll(rows, ";", "\n")) {
		if row = strings.TrimSpace(row); row == "" {
			continue
		}
		var pair Pair
		var v prof.Volume
		if _, err := fmt.Sscanf(row+"\n", "%c %d %d %d %d\n", &pair.Letter, &pair.Rank, &pair.Peer, &v.Bytes, &v.Msgs); err != nil {
			t.Fatalf("bad row %q: %v", row, err)
		}
		counts.Add(pair.Letter, pair.Rank, pair.Peer, v.Bytes, v.Msgs)
	}
	return counts
}
