package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"gomon/aggregate"
	"gomon/aggregate/internal/compat"
	"gomon/aggregate/internal/units"
	"gomon/aggregate/load"
)

var matOperands = operands{"FILE...", "name the profiles to read, such as the file prof/output.prof", `A FILE is a profile of one or more ranks, such as monagg merge writes. For X.prof
the results are X_{size,msg,avg}_{all,external,internal,osc,coll}.mat.
monagg matrix --format mat gives a directed matrix that counts no byte twice.`}

const matExamples = `
  monagg merge prof/output && monagg profile2mat prof/output.prof
`

func setupProfile2mat(*pflag.FlagSet) func(*App, []string) error {
	return func(a *App, files []string) error {
		for _, file := range files {
			if err := a.profile2mat(file); err != nil {
				return err
			}
		}
		return nil
	}
}

// warnOfBypass reads the file as runs. One that only Open MPI's script would take has none.
func (a *App) warnOfBypass(file string) {
	runs, _ := load.Loader{}.Load([]string{file})
	for _, run := range runs {
		if total := run.Total(); total.Bypassed() {
			a.warnOf(total)
		}
	}
}

func (a *App) profile2mat(file string) error {
	if err := refuseStored(file); err != nil {
		return err
	}
	if info, err := os.Stat(file); os.IsNotExist(err) || err == nil && info.IsDir() {
		return fmt.Errorf("%s: no such file; profile2mat takes one file of all ranks, such as monagg merge writes", file)
	}
	traffic, err := compat.ReadTraffic(file)
	if err != nil {
		return err
	}
	layers := traffic.Layers()
	switch len(layers) {
	case 0:
		a.warn("%s has no E, I, S, R or C line, so there is nothing to write", file)
	case 1:
		a.say("note: %s has no E line, so only the matrices of all traffic are written, as by Open MPI's script", file)
	}
	if traffic.Compact {
		a.say("note: %s is compact: its C lines, which Open MPI's script would miss, are taken from the records", file)
	}
	a.warnOfBypass(file)
	if traffic.Overlapped {
		a.warn("%s holds both phases and a whole run, and the matrices add them up: their traffic counts twice", file)
	}
	for i, layer := range layers {
		names, usual := compat.MatNames(file, layer)
		if !usual && i == 0 {
			a.say("note: given the name %s, Open MPI's script would overwrite it or lose matrices; they are written beside it", file)
		}
		report := []string{units.Printable(file) + " -> " + layer.Name}
		for metric, name := range names {
			if err := traffic.WriteMat(name, layer, aggregate.Metric(metric)); err != nil {
				return err
			}
			report = append(report, units.Printable(name))
		}
		if err := a.print(strings.Join(report, "\n") + "\n\n"); err != nil {
			return err
		}
	}
	return nil
}
