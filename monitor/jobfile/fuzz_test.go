package jobfile

import (
	"bytes"
	"compress/gzip"
	"io"
	"testing"

	"gomon/internal/fuzztest"
	"gomon/internal/packed"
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
	whole := Pack(packAll(profiles), nil, packed.NoLimit)
	unpacked, err := gzip.NewReader(bytes.NewReader(whole[len(line):]))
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
			file := bytes.NewBufferString(line)
			z.Reset(file)
			_, _ = z.Write(data) // to memory
			_ = z.Close()
			data = file.Bytes()
		}
		h, found, err := read(data)
		if err != nil {
			return
		}
		again, ok := writeWithin(packed.NoLimit, h, packAll(found))
		if !ok {
			t.Fatal("it cannot be written again")
		}
		if h2, found2, err := read(again); err != nil || h2.Size != h.Size || len(found2) != len(found) {
			t.Errorf("%d profiles of %+v read back as %d of %+v: %v", len(found), h, len(found2), h2, err)
		}
	}, whole, archive, archive)
}
