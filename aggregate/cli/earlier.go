package cli

import (
	"os"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"gomon/aggregate/internal/view/summary"
	"gomon/monitor/outdir"
)

var earlierOperands = operands{"DIR...", "name the output folder, such as prof", `A DIR is an output folder. Each new run moves those before it to DIR/earlier,
where any command reads one by the folder that this lists.`}

const earlierExamples = `
  monagg earlier prof                      the runs before the newest, oldest first
  monagg prof/earlier/1c9f03a7             the summary of one
  monagg diff prof/earlier/1c9f03a7 prof   what changed since
`

func setupEarlier(*pflag.FlagSet) func(*App, []string) error {
	return func(a *App, dirs []string) error {
		var rows [][]string
		for _, dir := range dirs {
			if _, err := os.ReadDir(dir); err != nil {
				return err
			}
			for _, run := range outdir.EarlierRuns(dir) {
				rows = append(rows, []string{run.Folder, stamp(run.Start, time.DateTime), run.Command, strconv.Itoa(run.Size)})
			}
		}
		if rows == nil {
			a.say("there are no earlier runs")
		}
		return a.print(summary.Listing([]string{"Folder", "Started (UTC)", "Command", "Ranks"}, rows, 3))
	}
}
