package compat

import (
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"gomon/aggregate"
	"gomon/aggregate/internal/view/export"
	"gomon/monitor/counters"
	"gomon/monitor/jobfile"
	"gomon/monitor/prof"
)

// Layer is a choice of lines by their letters, with the name that it has in file names.
type Layer struct{ Name, letters string }

var layers = []Layer{{"all", "EISRC"}, {"external", "E"}, {"internal", "I"}, {"osc", "SR"}, {"coll", "C"}}

// Layers returns those that profile2mat writes: the ones that have lines, and
// only the first if there is no E line.
func (t *Traffic) Layers() []Layer {
	var present []Layer
	for i, layer := range layers {
		if t.size(layer.letters) > 0 && (i == 0 || t.size("E") > 0) {
			present = append(present, layer)
		}
	}
	return present
}

// MatNames returns the files of a layer, by metric. They are profile2mat's, and
// usual is true, unless that script would overwrite its input or lose a file.
func MatNames(input string, layer Layer) (names [3]string, usual bool) {
	if run, packed := strings.CutSuffix(input, jobfile.Extension); packed {
		input = run + extension
	}
	stem, usual := strings.CutSuffix(counters.ProfileName(input), extension)
	name := func(word string) string { return stem + "_" + word + "_" + layer.Name + ".mat" }
	// The script edits the first match in the whole path, even in a folder's name.
	names[aggregate.Bytes] = name("size")
	names[aggregate.Msgs] = strings.Replace(names[aggregate.Bytes], "_size", "_msg", 1)
	names[aggregate.Avg] = strings.Replace(names[aggregate.Msgs], "_msg", "_avg", 1)
	for _, name := range names {
		info, err := os.Stat(filepath.Dir(name))
		usual = usual && err == nil && info.IsDir()
	}
	if !usual {
		names[aggregate.Msgs], names[aggregate.Avg] = name("msg"), name("avg")
	}
	return names, usual
}

// WriteMat writes a symmetric matrix, a row at a time. Its cells are the mean of
// the two directions, and halves are rounded to even.
func (t *Traffic) WriteMat(path string, layer Layer, metric aggregate.Metric) error {
	return export.WriteFile(path, func(w io.Writer) error {
		row := make([]prof.Volume, t.size(layer.letters))
		var line []byte
		for rank := range row {
			t.fill(row, rank, layer.letters)
			line = line[:0]
			for _, both := range row {
				line = append(strconv.AppendUint(line, uint64(math.RoundToEven(cell(both, metric))), 10), ' ')
			}
			if _, err := w.Write(append(line, '\n')); err != nil {
				return err
			}
		}
		return nil
	})
}

// cell works in floating point, as Perl does but for divisions that leave no remainder.
func cell(both prof.Volume, metric aggregate.Metric) float64 {
	switch {
	case metric != aggregate.Avg:
		return float64(metric.Count(both)) / 2
	case both.Msgs > 0 && both.Msgs%2 == 0 && both.Bytes%both.Msgs == 0:
		return float64(both.Bytes / both.Msgs)
	}
	return aggregate.Avg.Of(aggregate.TotalOf(both, 1))
}
