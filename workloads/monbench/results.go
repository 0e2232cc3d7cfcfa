//go:build mpi

package monbench

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// results is what a workload measured. Scripts rely on the column names.
type results struct {
	columns   table.Row
	rows      []table.Row
	caption   string // only for the format "table"
	continues bool   // earlier results have given csv its header
}

func newResults(columns ...any) results { return results{columns: columns} }

func (r *results) add(row ...any) { r.rows = append(r.rows, row) }

// upright turns a single long row into a column.
func (r results) upright() results {
	turned := newResults("quantity", "value")
	for i, value := range r.rows[0] {
		turned.add(r.columns[i], value)
	}
	return turned
}

// format is the value of --format.
type format string

func (o *options) format() *format {
	f := format("table")
	o.Var(&f, "format", "table, csv or json")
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
	t.SetCaption("%s", r.caption)
	render := t.Render
	if *f == "csv" {
		render = t.RenderCSV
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
