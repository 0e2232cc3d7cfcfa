package cli

import (
	"github.com/spf13/pflag"

	"gomon/aggregate/internal/view/export"
	"gomon/aggregate/internal/view/summary"
)

const hostsExamples = `
  monagg hosts prof                            bytes between hosts, and the share that leaves a node
  monagg hosts --view wire --format csv prof   src,dst,bytes,msgs of what the library sent
  monagg hosts --format json prof              with off_node_share, for a script
`

func setupHosts(flags *pflag.FlagSet) func(*App, []string) error {
	s := newTimedSelection(flags)
	formats, format := []string{"table", "csv", "json"}, 0
	flags.Var(choice[int]{&format, formats}, "format", "output `FORMAT`: table, csv or json")

	return func(a *App, paths []string) error {
		m, err := s.oneMatrix(a, paths)
		if err != nil {
			return err
		}
		hosts, err := m.Hosts()
		if err != nil {
			return err
		}
		switch formats[format] {
		case "csv":
			return export.HostsCSV(a.Stdout, hosts)
		case "json":
			return export.HostsJSON(a.Stdout, hosts)
		}
		text, err := summary.Style{Metric: s.metric, Exact: true, Top: 50, GridRanks: 16}.Hosts(hosts)
		if err != nil {
			return err
		}
		return a.print(text)
	}
}
