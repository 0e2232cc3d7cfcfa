package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"gomon/aggregate"
	"gomon/aggregate/export"
	"gomon/aggregate/summary"
)

const summaryExamples = `
  monagg prof                           every phase in the folder, and the whole run
  monagg prof/phase_*                   only these files
  monagg --phase 2 --exact prof         one phase, with no rounding
  monagg -o out prof                    also write out/phase_1.csv, ..., out/whole.csv
  monagg matrix --format csv prof       one matrix, for a script
`

type summaryCommand struct {
	*selection
	style  summary.Style
	dir    string
	format int
}

func setupSummary(flags *pflag.FlagSet) func(*App, []string) error {
	c := &summaryCommand{selection: newSelection(flags), style: summary.Style{GridRanks: 12}}
	flags.BoolVar(&c.style.Exact, "exact", false, "show bytes with all their digits")
	flags.IntVar(&c.style.Top, "top", 10, "list up to `N` pairs and communicators")
	flags.StringVarP(&c.dir, "output", "o", "", "also write each phase's matrix into the folder `DIR`")
	flags.Var(choice[int]{&c.format, formatNames()}, "format", "`FORMAT` of those files: csv, json, mat, mtx or npy")
	return c.execute
}

func (c *summaryCommand) execute(a *App, paths []string) error {
	switch {
	case c.style.Top < 1:
		return errors.New("--top must be at least 1")
	case c.flags.Changed("format") && c.dir == "":
		return errors.New("--format is for the files of -o DIR; monagg matrix --format writes to standard output")
	}
	c.style.Metric = c.metric
	runs, err := c.load(a, paths)
	if err != nil {
		return err
	}
	first, last := 0, len(runs)-1
	if c.run != "" || c.phase != "" || c.comm != "" || c.dir != "" { // these speak of one run
		if first, err = c.oneRun(a, runs); err != nil {
			return err
		}
		last = first
	}
	for i := first; i <= last; i++ {
		label := "Run"
		if len(runs) > 1 {
			label = fmt.Sprint("Run ", i+1)
		}
		header := summary.Header(label, runs[i])
		if i > first {
			header = "\n\n" + header
		}
		if err := c.show(a, runs[i], header); err != nil {
			return err
		}
	}
	return nil
}

func (c *summaryCommand) show(a *App, run *aggregate.Run, header string) error {
	phases := run.All()
	if c.phase != "" {
		phase, err := run.Phase(c.phase)
		if err != nil {
			return err
		}
		phases = []*aggregate.Phase{phase}
	}
	query, err := c.enter(a, run)
	if err != nil {
		return err
	}
	written := map[string]int{}
	for _, phase := range phases {
		m, err := a.matrixOf(phase, query)
		if err != nil {
			return err
		}
		text, err := c.style.Phase(m)
		if err != nil {
			return err
		}
		if err := a.print(header + "\n" + text); err != nil {
			return err
		}
		header = ""
		if c.dir != "" {
			if err := c.save(m, fileStem(phase, written)); err != nil {
				return err
			}
		}
	}
	if c.dir != "" {
		a.say("wrote the matrices to %s", filepath.Join(c.dir, "*."+export.Formats[c.format].Name))
	}
	return nil
}

// fileStem names a phase's file from numbers alone, so that no text in a profile
// can steer where it goes. Phases that share a number get a suffix.
func fileStem(phase *aggregate.Phase, written map[string]int) string {
	stem := fmt.Sprint("phase_", phase.Index)
	if phase.Whole {
		stem = "whole"
	} else if phase.Parts != nil {
		stem = "sum"
	}
	if written[stem]++; written[stem] > 1 {
		return fmt.Sprint(stem, "-", written[stem])
	}
	return stem
}

func (c *summaryCommand) save(m *aggregate.Matrix, stem string) error {
	format := export.Formats[c.format]
	if err := format.Check(m); err != nil {
		return err
	}
	if err := os.MkdirAll(c.dir, 0o777); err != nil {
		return err
	}
	// Write, then rename: half a csv file would pass for a whole one.
	path := filepath.Join(c.dir, stem+"."+format.Name)
	file, err := os.Create(fmt.Sprintf("%s.%d.tmp", path, os.Getpid()))
	if err != nil {
		return err
	}
	defer os.Remove(file.Name()) //nolint:errcheck // gone already, if all went well
	if err := errors.Join(format.Write(file, m, c.metric), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
