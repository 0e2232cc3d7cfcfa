package cli

import (
	"fmt"

	"github.com/spf13/pflag"

	"gomon/aggregate/internal/view/export"
	"gomon/aggregate/internal/view/summary"
)

const matrixExamples = `
  monagg matrix prof                               bytes between ranks, over the whole run
  monagg matrix --phase 2 --metric msgs prof       messages in phase 2
  monagg matrix --metric wait prof                 the time that each rank waited for each other
  monagg matrix --kind p2p --format csv prof       src,dst,bytes,msgs of the application's sends
  monagg matrix --format mat prof                  a line of numbers for each sender
  monagg matrix --format npy prof > traffic.npy    for numpy.load
  monagg matrix --format svg prof > traffic.svg    a figure for a paper
  monagg matrix --format mtx prof > traffic.mtx    Matrix Market, for scipy.io.mmread
`

func setupMatrix(flags *pflag.FlagSet) func(*App, []string) error {
	s := newTimedSelection(flags)
	var format int // 0 is the table, and the rest follow export.Formats
	flags.Var(choice[int]{&format, append([]string{"table"}, formatNames()...)}, "format",
		"output `FORMAT`: table, csv, json, mat, mtx, npy, png or svg")
	options := scaleFlag(flags)

	return func(a *App, paths []string) error {
		if format > 0 && export.Formats[format-1].Binary && isTerminal(a.Stdout) {
			return fmt.Errorf("%[1]s is binary: send it to a file, with > traffic.%[1]s", export.Formats[format-1].Name)
		}
		m, err := s.oneMatrix(a, paths)
		if err != nil {
			return err
		}
		if format > 0 {
			return export.Formats[format-1].Write(a.Stdout, m, options(s.metric))
		}
		text, err := summary.Style{Metric: s.metric, Exact: true, Top: 50, GridRanks: 32}.Matrix(m)
		if err != nil {
			return err
		}
		return a.print(text)
	}
}
