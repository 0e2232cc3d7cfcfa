package unpack

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"gomon/monitor/counters"
	"gomon/monitor/jobfile"
	"gomon/monitor/prof"
)

// maxDepth is how many wrappings a file may have: a gzipped tar of gzipped files has three.
const maxDepth = 6

// Stream is a file with its wrappings taken off.
type Stream struct {
	io.Reader
	Name    string    // a member of an archive is ARCHIVE/MEMBER
	Member  bool      // it comes from an archive
	Changed time.Time // of a member
	Head    []byte    // how it starts; valid only until the first read
	decoded bool      // any byte-order mark has been applied
}

// StartsWith reports whether the stream's head starts with the text.
func (s Stream) StartsWith(text string) bool { return bytes.HasPrefix(s.Head, []byte(text)) }

// Counters reads a stream that is a counter file, and returns its one profile.
func (s Stream) Counters() ([]*prof.Profile, error) {
	data, err := io.ReadAll(io.LimitReader(s, counters.MaxSize))
	var p *prof.Profile
	if err == nil {
		p, err = counters.Decode(data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.Name, err)
	}
	return []*prof.Profile{p}, nil
}

// Each calls visit on the stream, or on each regular file of an archive. An
// error that it returns names the file.
func Each(in io.Reader, name string, visit func(Stream)) error {
	return each(Stream{Reader: in, Name: name}, maxDepth, visit)
}

// TrimCompression removes the ending that a compressor gave to a name.
func TrimCompression(name string) string {
	return strings.TrimSuffix(strings.TrimSuffix(name, ".gz"), ".bz2")
}

var unsupported = map[string]string{"PK\x03\x04": "zip", "\xfd7zXZ\x00": "xz", "\x28\xb5\x2f\xfd": "zstd"}

const headSize = 512

// buffers spares a run of small files a sixth of its garbage. Reads longer than a head bypass them.
var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, headSize) }}

func each(s Stream, depth int, visit func(Stream)) error {
	const tarMagicAt = 257
	if depth == 0 {
		return fmt.Errorf("%s: it is packed more than %d times over", s.Name, maxDepth-1)
	}
	in := buffers.Get().(*bufio.Reader)
	defer buffers.Put(in)
	in.Reset(s.Reader)
	head, err := in.Peek(headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: %w", s.Name, err)
	}
	s.Reader, s.Head = in, head
	has := func(at int, magic string) bool { return bytes.HasPrefix(head[min(at, len(head)):], []byte(magic)) }
	switch {
	case has(0, jobfile.Magic):
		_, err := jobfile.Read(s, s.Name, func(m jobfile.Member) error {
			return each(Stream{Reader: m, Name: s.Name + "/" + m.Name, Member: true}, depth-1, func(inner Stream) {
				if inner.StartsWith("# POINT") { // Open MPI's text holds no time, so the member's counts
					inner.Changed = m.Changed
				}
				visit(inner)
			})
		})
		return err
	case has(0, "\x1f\x8b"):
		if s.Reader, err = gzip.NewReader(s); err != nil {
			return fmt.Errorf("%s: %w", s.Name, err)
		}
		return each(s, depth-1, visit)
	case has(0, "BZh") && has(4, "1AY&SY"):
		s.Reader = bzip2.NewReader(s)
		return each(s, depth-1, visit)
	case has(tarMagicAt, "ustar\x00"), has(tarMagicAt, "ustar  \x00"):
		return eachMember(s, depth-1, visit)
	case len(head) > 0 && head[0] >= utf8.RuneSelf && !s.decoded: // text that starts in ASCII has no mark, and is spared the copy
		s.Reader, s.decoded = transform.NewReader(s.Reader, unicode.BOMOverride(transform.Nop)), true
		return each(s, depth, visit)
	}
	for magic, format := range unsupported {
		if has(0, magic) && !s.Member {
			return fmt.Errorf("%s: monagg does not read %s files: unpack it first", s.Name, format)
		}
	}
	visit(s)
	return nil
}

func eachMember(archive Stream, depth int, visit func(Stream)) error {
	members := tar.NewReader(archive)
	for {
		header, err := members.Next()
		if errors.Is(err, io.EOF) {
			// A compressor's checksum comes after the archive's end.
			if _, err = io.Copy(io.Discard, archive); err == nil {
				return nil
			}
		}
		if err != nil {
			return fmt.Errorf("%s: the archive is damaged or cut off: %w", archive.Name, err)
		}
		isFile := header.Typeflag == tar.TypeReg || header.Typeflag == tar.TypeGNUSparse
		// macOS stores the attributes of a file as "._" and its name.
		if !isFile || strings.HasPrefix(path.Base(header.Name), "._") {
			continue
		}
		member := Stream{Reader: members, Name: archive.Name + path.Clean("/"+header.Name), Member: true, Changed: header.ModTime}
		if err := each(member, depth, visit); err != nil {
			return err
		}
	}
}
