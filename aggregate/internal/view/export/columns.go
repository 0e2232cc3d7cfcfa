package export

import (
	"strconv"

	"gomon/aggregate"
)

// column is a number that CSV and JSON give for each pair.
type column struct {
	name   string
	metric aggregate.Metric
}

func columnsOf(m *aggregate.Matrix) []column {
	if m.Waits {
		return []column{{"seconds", aggregate.Wait}}
	}
	return []column{{"bytes", aggregate.Bytes}, {"msgs", aggregate.Msgs}}
}

func headerOf(m *aggregate.Matrix) []string {
	header := []string{"src", "dst"}
	for _, c := range columnsOf(m) {
		header = append(header, c.name)
	}
	return header
}

// appendCell appends source, destination and the columns, each after its lead.
func appendCell(b []byte, c aggregate.Cell, columns []column, leads []string) []byte {
	b = strconv.AppendInt(append(b, leads[0]...), int64(c.Src), 10)
	b = strconv.AppendInt(append(b, leads[1]...), int64(c.Dst), 10)
	for i, column := range columns {
		b = appendMetric(append(b, leads[2+i]...), c.Amount, column.metric)
	}
	return b
}

func isReal(metric aggregate.Metric) bool {
	_, ok := metric.Real(aggregate.Amount{})
	return ok
}

// amount is a sum in JSON: bytes and messages, or seconds.
type amount struct {
	*aggregate.Total
	Seconds *float64 `json:"seconds,omitempty"`
}

func (a amount) fields() []string {
	if a.Seconds != nil {
		return []string{strconv.FormatFloat(*a.Seconds, 'f', -1, 64)}
	}
	return []string{a.Bytes.String(), a.Msgs.String()}
}

func amountOf(m *aggregate.Matrix, t aggregate.Total) amount {
	if m.Waits {
		return amount{Seconds: new(t.Waited.Seconds())}
	}
	return amount{Total: &t}
}

func appendMetric(b []byte, v aggregate.Amount, metric aggregate.Metric) []byte {
	if value, ok := metric.Real(v); ok {
		return strconv.AppendFloat(b, value, 'f', -1, 64)
	}
	return strconv.AppendUint(b, metric.Count(v.Volume), 10)
}
