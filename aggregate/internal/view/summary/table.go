package summary

import (
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// none stands in a cell without traffic, unlike "0 B" for empty messages.
const none = "."

// Columns lays out rows under their header. The first labels columns hold text;
// the rest hold numbers, and align right.
func Columns(header table.Row, rows []table.Row, labels int) string {
	t := table.NewWriter()
	style := table.StyleLight
	style.Options = table.Options{SeparateHeader: true}
	style.Format.Header = text.FormatDefault
	t.SetStyle(style)
	columns := make([]table.ColumnConfig, len(header))
	for i := range columns {
		align := text.AlignRight
		if i < labels {
			align = text.AlignLeft
		}
		columns[i] = table.ColumnConfig{Number: i + 1, Align: align, AlignHeader: align}
	}
	t.SetColumnConfigs(columns)
	t.AppendHeader(header)
	t.AppendRows(rows)

	var b strings.Builder
	for line := range strings.Lines(t.Render()) {
		b.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	return b.String()
}
