package spool

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fxamacker/cbor/v2"
	bolt "go.etcd.io/bbolt"

	"gomon/aggregate/internal/analysis/survey"
	"gomon/monitor/jobfile"
)

// Find returns the jobs of a spool that a survey shows with this id. It asks the index, if there
// is one, and reads only the first lines of the files that are not in it. An unreadable file matches no id.
func Find(dir, id string, o Options) ([]jobfile.Entry, error) {
	sp, err := list(dir)
	if err != nil {
		return nil, err
	}
	known, matches := make([]bool, len(sp.files)), make([]bool, len(sp.files))
	path := indexPath(o.Cache, sp.dir)
	if _, err := os.Stat(path); o.Cache != "" && err == nil {
		_ = withIndex(path, o.Release, func(x index) error { // it only saves time
			return x.match(sp.files, id, func(i int, has bool) { known[i], matches[i] = true, has })
		})
	}
	readers := newReaders()
	for i, f := range sp.files {
		if !known[i] {
			readers.Go(func() error { matches[i] = slices.Contains(idsOf(f.Entry), id); return nil })
		}
	}
	_ = readers.Wait() // none fails
	var found []jobfile.Entry
	for i, f := range sp.files {
		if matches[i] {
			found = append(found, f.Entry)
		}
	}
	return found, nil
}

// match calls tell for each file that has a current digest, with whether its job has the id.
func (x index) match(files []file, id string, tell func(i int, has bool)) error {
	return x.db.View(func(tx *bolt.Tx) error {
		records := tx.Bucket(x.bucket)
		for i := 0; records != nil && i < len(files); i++ {
			var r record
			switch data := payload(files[i], records.Get([]byte(files[i].key))); {
			case data == nil:
			case !bytes.Contains(data, []byte(id)):
				tell(i, false)
			case cbor.Unmarshal(data, &r) == nil && r.Digest != nil:
				tell(i, r.Digest.Job == id)
			}
		}
		return nil
	})
}

var (
	idField   = regexp.MustCompile(`\t(?:slurm_)?job=("[^\t]*")`)
	errEnough = errors.New("the ids are known")
)

// idsOf returns the launcher's id and Slurm's. The second is only in the profiles, on their second line.
func idsOf(e jobfile.Entry) (ids []string) {
	const maxStart = 64 << 10
	header, err := e.Read(func(m jobfile.Member) error {
		for lines := bufio.NewScanner(io.LimitReader(m, maxStart)); lines.Scan(); {
			if line := lines.Text(); strings.HasPrefix(line, "#:run\t") {
				for _, field := range idField.FindAllStringSubmatch(line, -1) {
					id, _ := strconv.Unquote(field[1]) // a damaged one is empty
					ids = append(ids, survey.Clip(id))
				}
				return errEnough
			}
		}
		return nil
	})
	if err == nil {
		return []string{survey.Clip(header.Job)}
	}
	return ids
}
