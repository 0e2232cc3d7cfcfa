package jobfile

import (
	"bytes"
	"compress/gzip"
	"io"
	"testing"

	"gomon/internal/fuzztest"
	"gomon/monitor/prof"
)

// FuzzRead checks that whatever is accepted can be written and read again. An input
// without the first line is packed, since few mutants would get past gzip's checksum.
func FuzzRead(f *testing.F) {
	const line = Magic + "1\n"
	profiles, err := prof.ReadFile("../prof/testdata/version1-timed.1.prof")
	if err != nil {
		f.Fatal(err)
	}
	var whole bytes.Buffer
	if err := WriteProfiles(&whole, Header{Job: "j", Size: 6, Ranks: 1, Finished: 1}, profiles); err != nil {
		f.Fatal(err)
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(whole.Bytes()[len(line):]))
	if err != nil {
		f.Fatal(err)
	}
	archive, _ := io.ReadAll(unpacked) // from memory
	read := func(data []byte) (h Header, found []*prof.Profile, err error) {
		h, err = Read(bytes.NewReader(data), "f", EachProfile("f", func(p *prof.Profile) { found = append(found, p) }))
		return h, found, err
	}
	z, _ := gzip.NewWriterLevel(nil, gzip.NoCompression)
	fuzztest.Run(f, 500, func(t *testing.T, data []byte) {
		t.Helper()
		if !bytes.HasPrefix(data, []byte(Magic)) {
			packed := bytes.NewBufferString(line)
			z.Reset(packed)
			_, _ = z.Write(data) // to memory
			_ = z.Close()
			data = packed.Bytes()
		}
		h, found, err := read(data)
		if err != nil {
			return
		}
		var again bytes.Buffer
		if err := WriteProfiles(&again, h, found); err != nil {
			t.Fatal(err)
		}
		if h2, found2, err := read(again.Bytes()); err != nil || h2.Size != h.Size || len(found2) != len(found) {
			t.Errorf("%d profiles of %+v read back as %d of %+v: %v", len(found), h, len(found2), h2, err)
		}
	}, whole.Bytes(), archive, archive)
}
