package summary

import (
	"fmt"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"

	"gomon/aggregate"
	"gomon/aggregate/internal/group"
	"gomon/aggregate/internal/units"
	"gomon/monitor/prof"
)

// maxImplied is how many pairs of uniform collectives a table will visit.
const maxImplied = 1 << 20

func (s Style) title() string { return s.Metric.Legend().Title }

// pairHeader and pairRow give the columns of a list of pairs.
func (s Style) pairHeader() table.Row {
	if s.Metric == aggregate.Wait {
		return table.Row{"Waiter", "For", "Time"}
	}
	return table.Row{"From", "To", "Bytes", "Messages", "Average"}
}

func (s Style) pairRow(src, dst any, t aggregate.Total) table.Row {
	if s.Metric == aggregate.Wait {
		return table.Row{src, dst, s.total(t)}
	}
	return table.Row{src, dst, s.bytes(t.Bytes), Digits(t.Msgs), s.mean(t)}
}

// Matrix returns m as a grid if it is small, and otherwise its heaviest pairs.
func (s Style) Matrix(m *aggregate.Matrix) (string, error) {
	switch {
	case m.Empty():
		return fmt.Sprintf("No %s (%s)\n", s.Metric.Legend().Of, scope(m)), nil
	case m.Size() <= s.GridRanks:
		return s.grid(m), nil
	case m.Implied() <= maxImplied && m.CheckMembers() == nil:
		return s.pairs(m), nil
	}
	note := fmt.Sprintf("Collectives join up to %s and are not ranked by pair.\n", units.Counted(m.Implied(), "pair"))
	rest := m.Query
	if rest.Kinds &^= prof.KindsOf(prof.Coll); rest.Kinds == 0 {
		return note, nil
	}
	m, err := m.Phase.Matrix(rest)
	if err != nil {
		return "", err
	}
	text, err := s.Matrix(m)
	return text + note, err
}

// scope says what traffic a matrix holds.
func scope(m *aggregate.Matrix) string {
	text := strings.Join(aggregate.KindNames(m.Query.Kinds), " + ")
	switch comms := m.Query.Comms; len(comms) {
	case 0:
		return text
	case 1:
		return text + " on communicator " + comms[0].String()
	default:
		return text + " on " + units.Counted(len(comms), "communicator")
	}
}

func (s Style) grid(m *aggregate.Matrix) string {
	header := table.Row{""}
	var rows []table.Row
	for src, volumes := range m.Rows() {
		header = append(header, src)
		row := table.Row{src}
		_, missing := m.Phase.Missing.Position(src)
		for _, v := range volumes {
			if missing && v == (aggregate.Amount{}) {
				row = append(row, "?")
			} else {
				row = append(row, s.total(v.Total()))
			}
		}
		rows = append(rows, row)
	}
	return fmt.Sprintf("%s (%s)\n", s.Metric.Between("row", "column"), scope(m)) + Columns(header, rows, 0)
}

func (s Style) pairs(m *aggregate.Matrix) string {
	top, pairs := m.Heaviest(s.Top, s.Metric)
	rows := group.Map(top, func(c aggregate.Cell) table.Row { return s.pairRow(c.Src, c.Dst, c.Total()) })
	return fmt.Sprintf("Heaviest %d of %s by %s (%s)\n", len(top), units.Counted(pairs, "pair"), strings.ToLower(s.title()), scope(m)) +
		Columns(s.pairHeader(), rows, 0)
}
