package export_test

import (
	"log"
	"os"
	"slices"

	"gomon/aggregate"
	"gomon/aggregate/export"
	"gomon/aggregate/figure"
)

// Each of four ranks sent ten messages of 1 KiB to the next.
func ExampleFormat_Write() {
	runs, err := aggregate.Loader{Warn: log.Printf}.Load([]string{"../testdata/ring.prof"})
	if err != nil {
		log.Fatal(err)
	}
	m, err := runs[0].Total().Matrix(aggregate.Query{View: aggregate.App})
	if err != nil {
		log.Fatal(err)
	}
	csv := slices.IndexFunc(export.Formats, func(f export.Format) bool { return f.Name == "csv" })
	if err := export.Formats[csv].Write(os.Stdout, m, figure.Options{}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// src,dst,bytes,msgs
	// 0,1,10240,10
	// 1,2,10240,10
	// 2,3,10240,10
	// 3,0,10240,10
}
