// Package hostfile is the file in which a keeper publishes the ranks of its host:
// a line of header, and then the gzipped text of their whole runs so far.
//
// A keeper publishes its ranks as <prefix>.<host>.<run>-<keeper>.host, with two hashes of
// eight hex digits. After one line come the ranks' whole-run profiles so far, gzipped
// together, so tail -n +2 FILE | zcat shows them. A profile that takes more than its share
// of 4 MiB goes without its stacks and arrivals.
//
//	gomon-host 1 {"written":"2026-01-05T09:30:06.2Z","next_ns":3000000000,"ending":true,"dead":[3]}
//
// The 1 is the version. written is by the file system's clock, and next_ns is the longest
// until the next file. ending is there for a minute after SIGTERM. dead lists the ranks
// that have died; one that has finished is not cut-short. Readers ignore other keys.
package hostfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"syscall"
	"time"

	"gomon/internal/packed"
	"gomon/monitor/prof"
)

// Magic is how every host file starts. The version follows.
const Magic = "gomon-host "

const (
	version = 1
	// detailedText is the text that a host's ranks share. A profile beyond its share loses its stacks and arrivals.
	detailedText = 4 << 20
)

// Header is what the keeper says beside the profiles.
type Header struct {
	// Written is by the file system's clock, which all hosts share.
	Written time.Time     `json:"written"`
	Next    time.Duration `json:"next_ns"`          // the longest until it is written again
	Ending  bool          `json:"ending,omitempty"` // the keeper has just had SIGTERM
	Dead    []int         `json:"dead,omitempty"`
}

// File is a host file with at least one profile. All are of one run.
type File struct {
	Header
	Path     string
	Profiles []*prof.Profile
}

// Age is how long ago it was written, as far as the clocks agree.
func (h *Header) Age(now time.Time) time.Duration { return max(now.Sub(h.Written), 0) }

// IsSilent reports whether the next file is overdue, allowing for a slow folder and
// a reader's clock that is off. Less is allowed to a job that was being killed.
func (h *Header) IsSilent(now time.Time) bool {
	grace := 20 * time.Second
	if h.Ending {
		grace = 2 * time.Second
	}
	return h.Age(now)-grace > h.Next
}

// WasRunning reports whether p's rank had neither finished nor died.
func (h *Header) WasRunning(p *prof.Profile) bool {
	return p.CutShort() && !slices.Contains(h.Dead, p.Rank)
}

// Line returns the start of a file.
func (h *Header) Line() ([]byte, error) {
	text, err := json.Marshal(h)
	return fmt.Appendf(nil, "%s%d %s\n", Magic, version, text), err
}

// Entry returns a profile as it goes into the file of a host with so many ranks.
func Entry(p *prof.Profile, ranks int) *packed.Profile { return packed.Within(p, detailedText/ranks) }

// Pack returns all of a file but its first line.
func Pack(entries []*packed.Profile) ([]byte, error) {
	var body bytes.Buffer
	err := packed.Compress(&body, packed.Fast, func(text io.Writer) error {
		size := 0
		for _, entry := range entries {
			if size += entry.Size; size > packed.MaxText {
				return packed.TooLarge(packed.MaxText)
			}
			if _, err := io.Copy(text, entry.Text()); err != nil {
				return err
			}
		}
		return nil
	})
	return body.Bytes(), err
}

// ReadFile opens the file again if NFS has lost it to a newer one meanwhile.
func ReadFile(path string) (f *File, err error) {
	for range 3 {
		if f, err = readOnce(path); !errors.Is(err, syscall.ESTALE) {
			break
		}
	}
	return f, err
}

func readOnce(path string) (*File, error) {
	in, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer in.Close() //nolint:errcheck // only read from
	if info, err := in.Stat(); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: not a regular file", path)
	}
	return Read(in, path)
}

// Read checks a host file. Its errors have the path.
func Read(in io.Reader, path string) (*File, error) {
	f := &File{Path: path}
	if err := packed.Read(io.LimitReader(in, packed.MaxText), Magic, version, packed.MaxText, f.read); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func (f *File) read(header string, text io.Reader) (err error) {
	if err := json.Unmarshal([]byte(header), &f.Header); err != nil {
		return fmt.Errorf("line 1: %w", err)
	}
	if f.Written.IsZero() || f.Next <= 0 || f.Next > time.Hour {
		return errors.New("line 1: it does not say when it was written and is due again")
	}
	if f.Profiles, err = prof.Read(text, "its text"); err != nil {
		return err
	}
	for _, p := range f.Profiles {
		if first := &f.Profiles[0].Run; p.Version == 0 || p.Phase.Index != 0 || p.Run.Job != first.Job || p.Run.Size != first.Size {
			return fmt.Errorf("the profile of rank %d is not a whole run of this job", p.Rank)
		}
	}
	return nil
}
