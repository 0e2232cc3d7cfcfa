package compat

import (
	"bytes"
	"cmp"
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
	var readErr error
	err := unpack.Each(file, path, func(s unpack.Stream) {
		switch {
		case s.Member:
			readErr = fmt.Errorf("%s is an archive: unpack it first", path)
		case s.StartsWith(counters.Magic):
			var profiles []*prof.Profile
			if profiles, readErr = s.Counters(); readErr == nil {
				readErr = read(bytes.NewReader(prof.Marshal(profiles[0])))
			}
		default:
			readErr = read(s)
		}
	})
	return cmp.Or(err, readErr)
}
