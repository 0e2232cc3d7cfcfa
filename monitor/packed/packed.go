// Package packed holds a profile in a small part of its room, so that a keeper
// can have those of all its ranks and decode only a few at a time.
package packed

import (
	"bytes"
	"compress/flate"
	"errors"
	"io"

	"gomon/monitor/prof"
)

// maxPlain is the longest text that is not worth the megabyte that a compressor takes.
const maxPlain = 32 << 10

// Profile is the text of a profile, compressed if it is long.
type Profile struct {
	Head *prof.Profile // with only its version, rank, run and phase
	Size int           // of the text
	// HasEnded is true of a rank that has finished, or is known to be dead.
	HasEnded bool
	data     []byte
}

// Of packs a normalized profile.
func Of(p *prof.Profile) *Profile { return OfText(p, prof.Marshal(p)) }

// OfText is Of for a caller that has the text already.
func OfText(p *prof.Profile, text []byte) *Profile {
	packed := &Profile{Head: &prof.Profile{Version: p.Version, Rank: p.Rank, Run: p.Run, Phase: p.Phase}, Size: len(text)}
	packed.HasEnded = !p.CutShort() || p.State != nil && p.State.Condition == prof.Dead
	if len(text) > maxPlain {
		var deflated bytes.Buffer
		z, _ := flate.NewWriter(&deflated, flate.BestSpeed) // only a wrong level fails
		_, _ = z.Write(text)                                // to memory
		_ = z.Close()
		text = deflated.Bytes()
	}
	packed.data = bytes.Clone(text) // without the spare room
	return packed
}

// Text reads the profile's text.
func (p *Profile) Text() io.Reader {
	if p.Size > maxPlain {
		return flate.NewReader(bytes.NewReader(p.data))
	}
	return bytes.NewReader(p.data)
}

// Open returns the whole profile.
func (p *Profile) Open() (*prof.Profile, error) {
	profiles, err := prof.Read(p.Text(), "a packed profile")
	if len(profiles) != 1 {
		return nil, errors.Join(errors.New("a packed profile does not read back"), err)
	}
	return profiles[0], err
}

// Heads returns the head of each profile.
func Heads(profiles []*Profile) []*prof.Profile {
	heads := make([]*prof.Profile, len(profiles))
	for i, p := range profiles {
		heads[i] = p.Head
	}
	return heads
}
