package compat

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gomon/aggregate/internal/view/export"
	"gomon/monitor/prof"
)

const extension = ".prof"

// Merge is a file to be made of the files of one prefix.
type Merge struct {
	Output string
	Parts  []Part // by rank
}

// Part is the file of a rank, as it was when it was found.
type Part struct {
	Path string
	rank int
	info os.FileInfo
}

// FindMerges returns a merge for the files <prefix>.<rank>.prof, and one for
// those of each <prefix>_<number>, in numeric order. If there are none and prefix
// is a folder, it returns one for each prefix in there.
func FindMerges(prefix string) ([]Merge, error) {
	dir, stem := filepath.Split(prefix)
	merges, err := mergesIn(dir, func(found string) bool {
		number, phased := strings.CutPrefix(found, stem+"_")
		return stem != "" && (found == stem || phased && number != "" && strings.Trim(number, "0123456789") == "")
	})
	if info, statErr := os.Stat(prefix); len(merges) == 0 && statErr == nil && info.IsDir() {
		merges, err = mergesIn(strings.TrimSuffix(prefix, "/")+"/", func(string) bool { return true })
	}
	if len(merges) == 0 && (err == nil || errors.Is(err, os.ErrNotExist)) {
		err = fmt.Errorf("%[1]s: no files are named %[1]s.RANK.prof or %[1]s_PHASE.RANK.prof, nor is it a folder of profiles", prefix)
	}
	return merges, err
}

// mergesIn takes dir empty, or with a final slash.
func mergesIn(dir string, wanted func(prefix string) bool) ([]Merge, error) {
	entries, err := os.ReadDir(cmp.Or(dir, "."))
	if err != nil {
		return nil, err
	}
	prefixes := map[string]bool{}
	for _, entry := range entries {
		if prefix, _, ok := splitName(entry.Name()); ok {
			prefixes[prefix] = true
		}
	}
	parts := map[string][]Part{}
	for _, entry := range entries {
		prefix, rank, ok := splitName(entry.Name())
		path := dir + entry.Name()
		// The output for the prefix "v1.2" looks like a file of rank 2.
		if !ok || !wanted(prefix) || entry.IsDir() || prefixes[strings.TrimSuffix(entry.Name(), extension)] && !isRankFile(path) {
			continue
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, err
		}
		parts[prefix] = append(parts[prefix], Part{path, rank, info})
	}
	var merges []Merge
	for _, prefix := range slices.SortedFunc(maps.Keys(parts), byFinalNumber) {
		output := dir + prefix + extension
		if isRankFile(output) {
			return nil, fmt.Errorf("%s is a rank's own file, and the merge of %s would overwrite it: move one of them", output, dir+prefix)
		}
		slices.SortStableFunc(parts[prefix], func(a, b Part) int { return cmp.Compare(a.rank, b.rank) })
		merges = append(merges, Merge{output, parts[prefix]})
	}
	return merges, nil
}

// isRankFile reports whether path names a rank and holds that rank alone.
func isRankFile(path string) bool {
	_, rank, ok := prof.SplitName(path)
	if !ok {
		return false
	}
	profiles, err := prof.ReadFile(path)
	return err == nil && len(profiles) == 1 && profiles[0].Rank == rank
}

func byFinalNumber(a, b string) int {
	stem := func(s string) string { return strings.TrimRight(s, "0123456789") }
	return cmp.Or(cmp.Compare(stem(a), stem(b)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}

// Write joins the parts as they stand. The caller has checked what they hold, so
// one that has changed since it was found is an error.
func (m Merge) Write() error {
	return export.WriteFile(m.Output, func(w io.Writer) error {
		for _, part := range m.Parts {
			text, err := part.read()
			if err != nil {
				return err
			}
			if _, err := w.Write(text); err != nil {
				return err
			}
		}
		return nil
	})
}

// read returns plain text, since files in other forms cannot be joined.
func (p Part) read() (text []byte, err error) {
	file, err := os.Open(p.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read from
	if err := readText(file, p.Path, func(in io.Reader) (err error) {
		text, err = io.ReadAll(in)
		return err
	}); err != nil {
		return nil, err
	}
	now, err := os.Stat(p.Path)
	if err != nil || !os.SameFile(now, p.info) || now.Size() != p.info.Size() || !now.ModTime().Equal(p.info.ModTime()) {
		return nil, fmt.Errorf("%s changed while it was being merged: try again when the job has ended", p.Path)
	}
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, '\n')
	}
	return text, nil
}
