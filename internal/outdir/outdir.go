// Package outdir gives profiles their names in a folder that other runs use too.
package outdir

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"gomon/monitor/prof"
)

// Writer stores profiles. It is safe for concurrent use, and its zero value is ready.
type Writer struct{}

// Target says where a profile goes.
type Target struct {
	Dir     string // an existing folder; the text may stand for another one in the next call
	Stem    string // the file is Stem.<rank>.prof
	Output  string // the whole-run stem if Dir is the run's output folder, else ""
	LiveDir string // the folder of this rank's counter file, or ""
	Durable bool   // on disk on return
}

// Store writes p atomically and returns the file's name in t.Dir.
func (w *Writer) Store(t Target, p *prof.Profile) (name string, err error) {
	name = fmt.Sprintf("%s.%d.prof", t.Stem, p.Rank)
	file, err := os.Create(filepath.Join(t.Dir, fmt.Sprintf(".gomon-%d-%x.tmp", p.Run.PID, time.Now().UnixNano())))
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // gone already, if all went well
	if _, err = file.Write(prof.Marshal(p)); err == nil && t.Durable {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return "", err
	}
	return name, os.Rename(file.Name(), filepath.Join(t.Dir, name))
}
