package counters

import (
	"io"
	"strconv"

	"gomon/monitor/prof"
)

// Spool is where a rank in site mode wants its counts to go.
type Spool struct {
	Folder, Executable string
	Limit              int64 // in bytes, for the whole job
	// IsSole means that the user has asked for no output.
	IsSole bool
}

// ParseSpool takes the strings that a rank puts in its counter file, and sends to its keeper.
func ParseSpool(folder, executable, limit string) Spool {
	bytes, _ := strconv.ParseInt(limit, 10, 64) // the rank has checked it
	return Spool{Folder: folder, Executable: executable, Limit: bytes}
}

// ReadSpool reads only the start of a counter file. The profile has just the rank and
// its run. It is nil if the file is not of site mode, or is damaged.
func ReadSpool(file io.ReaderAt) (head *prof.Profile, spool Spool) {
	const enough = 32 << 10 // for a command line and three paths
	data := make([]byte, enough)
	n, _ := file.ReadAt(data, 0) // a short file ends early
	var d decoder
	used, err := d.header(data[:n], MaxSize)
	if err != nil {
		return nil, spool
	}
	// The last record is likely to be cut off.
	_ = eachRecord(data[:min(used, n-n%recordAlign)], func(kind uint32, offset int, record []byte) error {
		if kind == recordRun {
			return d.describe(kind, offset, record)
		}
		if kind == recordSpool && d.hasRun {
			s := firstStrings(arrayAfter[recordHead, byte](record), 4)
			head, spool = &d.profile, ParseSpool(s[0], s[1], s[2])
			spool.IsSole = s[3] != ""
		}
		return nil
	})
	return head, spool
}
