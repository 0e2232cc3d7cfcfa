package recovery

import (
	"cmp"
	"os"
	"path/filepath"

	"gomon/monitor/counters"
	"gomon/monitor/jobfile"
	"gomon/monitor/outdir"
	"gomon/monitor/prof"
)

// Unpack stores the profiles of a job file in Dir, and returns their paths. The file stays.
func (r *Recovery) Unpack(path string) (stored []string, err error) {
	if err := os.MkdirAll(r.Dir, 0o777); err != nil {
		return nil, err
	}
	// The checksum comes last, so a first reading makes sure of it.
	if err := eachProfile(path, func(*prof.Profile) {}); err != nil {
		return nil, err
	}
	var failure error
	err = eachProfile(path, func(p *prof.Profile) {
		var name string
		if failure == nil {
			name, failure = outdir.Recover(outdir.Target{Dir: r.Dir, Stem: stem(&counters.File{Profile: p})}, p, r.Note)
		}
		if failure == nil {
			stored = append(stored, filepath.Join(r.Dir, name))
		}
	})
	return stored, cmp.Or(err, failure)
}

func eachProfile(path string, visit func(*prof.Profile)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read from
	_, err = jobfile.Read(file, path, jobfile.EachProfile(path, visit))
	return err
}
