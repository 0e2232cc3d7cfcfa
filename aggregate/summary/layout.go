package summary

import (
	"github.com/jedib0t/go-pretty/v6/table"

	"gomon/aggregate"
)

// Columns lays out a table as the summary does. The first labels columns hold text.
func Columns(header table.Row, rows []table.Row, labels int) string {
	return render(header, rows, labels)
}

// Digits writes all digits of a count, in threes.
func Digits(c aggregate.Count) string { return exact(c) }

// BucketLabel describes the messages in a bucket of a histogram.
func BucketLabel(bucket int) string { return sizeClass(bucket) }
