package history

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"gomon/aggregate"
	"gomon/aggregate/internal/unpack"
	"gomon/aggregate/load"
	"gomon/internal/packed"
	"gomon/monitor/prof"
)

// source is the text of one profile, and where it came from. Profiles are kept
// as .prof text because every later reader is bound to understand that.
type source struct {
	file    string
	changed time.Time
	live    bool
	text    []byte
}

// pack compresses the profiles, holding the text of only one at a time.
func pack(profiles []aggregate.Profile) ([]byte, error) {
	var stream bytes.Buffer
	err := packed.Compress(&stream, packed.Fast, func(out io.Writer) error {
		for _, p := range profiles {
			if err := writeSource(out, p); err != nil {
				return err
			}
		}
		return nil
	})
	return stream.Bytes(), err
}

// writeSource makes sure that the profile reads back, since the user may delete its file next.
func writeSource(out io.Writer, p aggregate.Profile) error {
	s := source{file: p.File, live: p.Live, text: textOf(p.Profile)}
	if p.Version == 0 { // Open MPI's text has no time
		s.changed = p.Changed
	}
	if back, err := s.parse(); err != nil {
		return fmt.Errorf("rank %d cannot be stored, as it would not read back: %w", p.Rank, err)
	} else if !reflect.DeepEqual(back.Profile, p.Profile) && !bytes.Equal(textOf(back.Profile), s.text) {
		return fmt.Errorf("%s: rank %d cannot be stored, as it would not read back the same", p.File, p.Rank)
	}
	_, err := fmt.Fprintf(out, "%d %s %t %+q\n%s", len(s.text), s.changed.UTC().Format(time.RFC3339Nano), s.live, s.file, s.text)
	return err
}

func readSources(stream io.Reader, each func(source) error) error {
	var text bytes.Buffer
	for in := bufio.NewReader(stream); ; {
		header, err := in.ReadString('\n')
		if header == "" && errors.Is(err, io.EOF) {
			return nil
		}
		fields := strings.SplitN(strings.TrimSuffix(header, "\n"), " ", 4)
		if err != nil || len(fields) < 4 {
			return damaged("a profile has the header %.80q", header)
		}
		length, errLength := strconv.ParseInt(fields[0], 10, 64)
		changed, errChanged := time.Parse(time.RFC3339Nano, fields[1])
		file, errFile := strconv.Unquote(fields[3])
		text.Reset()
		_, errText := io.CopyN(&text, in, length)
		if err := errors.Join(errLength, errChanged, errFile, errText); err != nil {
			return damaged("%v", err)
		}
		if err := each(source{file, changed, fields[2] == "true", text.Bytes()}); err != nil {
			return err
		}
	}
}

func (s source) parse() (aggregate.Profile, error) {
	p, err := packed.ReadOne(bytes.NewReader(s.text), unpack.TrimCompression(s.file))
	if err != nil {
		return aggregate.Profile{}, err
	}
	p.Dialect = prof.UnknownDialect // it was settled before the profile was stored
	return aggregate.Profile{Profile: p, File: s.file, Live: s.live, Changed: s.changed}, nil
}

// Profiles hands over the profiles of the run that [DB.Resolve] finds. It suits Loader.Stored.
func (db *DB) Profiles(name string, each func(aggregate.Profile)) error {
	entry, err := db.Resolve(name)
	if err != nil {
		return err
	}
	// Whether the run lacks its end was settled when its folder could be seen.
	picked := !slices.Contains(entry.Flags, aggregate.CutShortLabel)
	return db.sources(entry.Name, func(s source) error {
		p, err := s.parse()
		if err == nil {
			p.Picked = picked
			each(p)
		}
		return err
	})
}

func (db *DB) sources(name string, each func(source) error) error {
	stream, err := db.stream(name)
	if err != nil {
		return err
	}
	if err := packed.Decompress(bytes.NewReader(stream), packed.NoLimit, func(text io.Reader) error { return readSources(text, each) }); err != nil {
		return fmt.Errorf("%s%s: %w", load.StoredMark, name, err)
	}
	return nil
}
