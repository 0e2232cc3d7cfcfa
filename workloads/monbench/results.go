//go:build mpi

package monbench

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"github.com/spf13/pflag"
)

// results is what a workload measured. Scripts rely on the column names.
type results struct {
	columns   table.Row
	rows      []table.Row
	caption   string // of the table; csv and json have none
	continues bool   // earlier results have given csv its header
}

// upright turns a single long row into a column.
func (r results) upright() results {
	turned := results{columns: table.Row{"quantity", "value"}}
	for i, value := range r.rows[0] {
		turned.rows = append(turned.rows, table.Row{r.columns[i], value})
	}
	return turned
}

// format is the value of --format.
type format string

func formatOption(flags *pflag.FlagSet) *format {
	f := format("table")
	flags.Var(&f, "format", "table, csv or json")
	return &f
}

func (f *format) Set(name string) error {
	if name != "table" && name != "csv" && name != "json" {
		return errors.New("want table, csv or json")
	}
	*f = format(name)
	return nil
}

func (f *format) String() string { return string(*f) }

func (*format) Type() string { return "FORMAT" }

func (f *format) write(w io.Writer, r results) error {
	if *f == "json" {
		return json.NewEncoder(w).Encode(r.objects())
	}
	t := table.NewWriter()
	t.SetStyle(table.StyleLight)
	t.Style().Format.Header = text.FormatDefault
	if *f != "csv" || !r.continues {
		t.AppendHeader(r.columns)
	}
	t.AppendRows(r.rows)
	render := t.Render
	if *f == "csv" {
		render = t.RenderCSV
	} else if r.caption != "" {
		t.SetCaption("%s", r.caption)
	}
	_, err := fmt.Fprintln(w, render())
	return err
}

func (r results) objects() []map[string]any {
	objects := make([]map[string]any, len(r.rows))
	for i, row := range r.rows {
		objects[i] = map[string]any{}
		for column, value := range row {
			objects[i][fmt.Sprint(r.columns[column])] = value
		}
	}
	return objects
}
