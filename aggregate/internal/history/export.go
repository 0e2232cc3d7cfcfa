package history

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"gomon/aggregate/internal/group"
	"gomon/aggregate/internal/unpack"
	"gomon/monitor/counters"
)

// Export writes the run of an entry as .prof files into dir, which must be new or empty,
// and returns their number. They appear only once all are complete.
func (db *DB) Export(e Entry, dir string) (int, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return 0, err
	}
	if present, err := os.ReadDir(dir); err != nil {
		return 0, err
	} else if len(present) > 0 {
		return 0, fmt.Errorf("%s is not empty: choose a new folder, so that runs do not mix", dir)
	}
	scratch, err := os.MkdirTemp(dir, "unfinished-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	names := exportNames{given: map[string]string{}, taken: map[string]bool{}, folders: map[string]int{}}
	inPhase := map[string]bool{} // by file: a phase marker applies to all text up to the next
	if err := db.sources(e.Name, func(s source) error {
		file, marked := names.of(s.file), bytes.HasPrefix(s.text, []byte(phaseMarker))
		if inPhase[file] && !marked {
			s.text = append(appendMarker(nil, 0), s.text...)
		}
		inPhase[file] = marked
		return s.appendTo(filepath.Join(scratch, file))
	}); err != nil {
		return 0, err
	}
	for file := range names.taken {
		if err := os.Rename(filepath.Join(scratch, file), filepath.Join(dir, file)); err != nil {
			return 0, err
		}
	}
	return len(names.taken), nil
}

func (s source) appendTo(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(s.text)
	return errors.Join(err, file.Close(), os.Chtimes(path, s.changed, s.changed)) // which ignores a zero time
}

// exportNames gives each file a name of its own within one folder.
type exportNames struct {
	given   map[string]string
	taken   map[string]bool
	folders map[string]int
}

func (n exportNames) of(file string) string {
	if name, found := n.given[file]; found {
		return name
	}
	folder, base := filepath.Split(unpack.TrimCompression(file))
	base = strings.TrimSuffix(strings.TrimSuffix(base, counters.Extension), ".prof") + ".prof"
	// Open MPI's runs are told apart by prefix, so a folder's files all get the same mark.
	name := base
	if number := group.Intern(n.folders, folder, len(n.folders)+1); number > 1 {
		name = fmt.Sprint(number, "-", base)
	}
	for n.taken[name] {
		name = "_" + name
	}
	n.given[file], n.taken[name] = name, true
	return name
}
