package summary

import (
	"math/big"

	"github.com/jedib0t/go-pretty/v6/table"

	"gomon/aggregate/internal/group"
	"gomon/aggregate/internal/units"
)

// unknown stands in a cell whose traffic was not observed.
const unknown = "?"

// Listing lays out rows of any text as the summary's tables are, or nothing if
// there are none. The first labels columns align left.
func Listing(header []string, rows [][]string, labels int) string {
	if len(rows) == 0 {
		return ""
	}
	clipped := func(row []string) table.Row {
		return group.Map(row, func(text string) any { return units.Clip(text, 300) })
	}
	return Columns(clipped(header), group.Map(rows, clipped), labels)
}

// Number writes all digits of n, in threes. Nil is unknown.
func Number(n *big.Int) string {
	if n == nil {
		return unknown
	}
	return units.InThrees(n.String())
}

// Size writes a number of bytes. Nil is unknown.
func (s Style) Size(bytes *big.Int) string {
	if bytes == nil || s.Exact {
		return Number(bytes)
	}
	value, _ := bytes.Float64()
	return units.Bytes(value)
}
