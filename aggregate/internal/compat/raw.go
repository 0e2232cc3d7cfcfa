package compat

import (
	"bufio"
	"bytes"
	"fmt"
	"io"

	"gomon/aggregate/internal/unpack"
	"gomon/monitor/counters"
	"gomon/monitor/prof"
)

// splitName takes apart the name of a rank's profile, or of the snapshot that a
// rank without a keeper leaves in its place. Live counters are neither.
func splitName(name string) (prefix string, rank int, ok bool) {
	if _, snapshot, _ := counters.SplitName(name); snapshot {
		name = counters.ProfileName(name)
	}
	return prof.SplitName(name)
}

// readText hands over the text of a file; of raw counters, that of their profile.
func readText(file io.Reader, path string, read func(io.Reader) error) error {
	return unpack.One(file, path, func(in io.Reader) error {
		buffered := bufio.NewReader(in)
		if head, _ := buffered.Peek(len(counters.Magic)); string(head) != counters.Magic { // read meets any error again
			return read(buffered)
		}
		data, err := io.ReadAll(io.LimitReader(buffered, counters.MaxSize))
		var p *prof.Profile
		if err == nil {
			p, err = counters.Decode(data)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return read(bytes.NewReader(prof.Marshal(p)))
	})
}
