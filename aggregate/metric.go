package aggregate

import (
	"cmp"
	"fmt"

	"gomon/monitor/prof"
)

// Metric is a number that describes a volume.
type Metric uint8

// The metrics.
const (
	Bytes Metric = iota
	Msgs
	Avg // bytes per message
	// Wait is the time that the row waited for the column. It has a matrix of its own: see [Phase.WaitMatrix].
	Wait
)

// MetricNames lists the metrics in order.
var MetricNames = []string{"bytes", "msgs", "avg", "wait"}

// Legend is how a metric is put into words.
type Legend struct {
	Title       string // what a cell holds
	Row, Column string // what the ranks of a cell are
	Of          string // what an empty cell lacks
	Pair        string // joins the title to a row and a column, as a format
}

// Legend returns the words for a metric.
func (m Metric) Legend() Legend {
	if m == Wait {
		return Legend{"Time waited", "Waiter", "Late peer", "waiting for a known rank", "%s by %s for %s"}
	}
	return Legend{[...]string{Bytes: "Bytes", Msgs: "Messages", Avg: "Bytes per message"}[m], "Sender", "Receiver", "traffic", "%s from %s to %s"}
}

// Between says what a cell holds, given words for its row and column.
func (m Metric) Between(row, column string) string {
	return fmt.Sprintf(m.Legend().Pair, m.Legend().Title, row, column)
}

// Real returns a metric that is no whole number: bytes per message, or seconds. For the others it returns false.
func (m Metric) Real(a Amount) (float64, bool) {
	if m == Wait {
		return a.Waited.Seconds(), true
	}
	return Avg.Of(a.Total()), m == Avg
}

// Count returns the messages of v for Msgs, and else its bytes.
func (m Metric) Count(v prof.Volume) uint64 {
	if m == Msgs {
		return v.Msgs
	}
	return v.Bytes
}

// Of returns the metric of a sum; Wait in nanoseconds.
func (m Metric) Of(t Total) float64 {
	bytes, msgs := t.Bytes.Float(), t.Msgs.Float()
	return [...]float64{Bytes: bytes, Msgs: msgs, Avg: bytes / max(1, msgs), Wait: float64(t.Waited)}[m]
}

func (m Metric) compare(a, b Amount) int {
	if m == Avg {
		return cmp.Compare(m.Of(a.Total()), m.Of(b.Total()))
	}
	return cmp.Or(cmp.Compare(m.Count(a.Volume), m.Count(b.Volume)), cmp.Compare(a.Bytes, b.Bytes), cmp.Compare(a.Msgs, b.Msgs), cmp.Compare(a.Waited, b.Waited))
}
