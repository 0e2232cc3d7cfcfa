package export

import (
	"bufio"
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gomon/aggregate"
	"gomon/aggregate/internal/group"
	"gomon/monitor/prof"
)

func writeCSV(w *bufio.Writer, m *aggregate.Matrix, _ aggregate.Metric) error {
	columns, leads := columnsOf(m), []string{"", ",", ",", ","}
	fmt.Fprint(w, strings.Join(headerOf(m), ",")+"\n")
	for c := range m.Cells() {
		if _, err := w.Write(append(appendCell(w.AvailableBuffer(), c, columns, leads), '\n')); err != nil {
			return err
		}
	}
	return nil
}

// jsonHead is all of the JSON object but its pairs, which are streamed.
type jsonHead struct {
	Ranks        int      `json:"ranks"`
	WholeRun     bool     `json:"whole_run"`
	Phases       []int    `json:"phases"`
	Kinds        []string `json:"kinds"`
	Comms        []string `json:"comms"`
	Flags        []string `json:"flags"`
	MissingRanks []int    `json:"missing_ranks"`
	Foreign      amount   `json:"foreign"`
	UnknownPeer  *amount  `json:"unknown_peer,omitempty"`
}

func headOf(m *aggregate.Matrix) jsonHead {
	phase := m.Phase
	head := jsonHead{
		Ranks: m.Size(), WholeRun: phase.Whole, Phases: phase.Numbers(),
		Kinds: aggregate.KindNames(m.Query.Kinds), Comms: group.Map(m.Query.Comms, prof.CommID.String), Flags: phase.LabelsFor(m.Query.Kinds),
		MissingRanks: slices.AppendSeq(make([]int, 0, phase.Missing.Size()), phase.Missing.Ranks()), Foreign: amountOf(m, m.Foreign),
	}
	if m.Waits {
		head.UnknownPeer = new(amountOf(m, aggregate.Total{Waited: m.UnknownPeer}))
	}
	return head
}

func writeJSON(w *bufio.Writer, m *aggregate.Matrix, _ aggregate.Metric) error {
	var head bytes.Buffer
	if err := JSON(&head, headOf(m), ""); err != nil {
		return err
	}
	fmt.Fprintf(w, `%s,"pairs":[`, bytes.TrimSuffix(head.Bytes(), []byte("}\n")))
	columns, leads := columnsOf(m), []string{"\n" + `{"src":`}
	for _, name := range headerOf(m)[1:] {
		leads = append(leads, `,"`+name+`":`)
	}
	for c := range m.Cells() {
		if _, err := w.Write(append(appendCell(w.AvailableBuffer(), c, columns, leads), '}')); err != nil {
			return err
		}
		leads[0] = ",\n" + `{"src":`
	}
	_, err := w.WriteString("\n]}\n")
	return err
}

// writeMatrixMarket writes the coordinate form, whose indexes start at 1.
func writeMatrixMarket(w *bufio.Writer, m *aggregate.Matrix, metric aggregate.Metric) error {
	entries := 0
	for c := range m.Cells() {
		if metric.Of(c.Total()) > 0 {
			entries++
		}
	}
	field := "integer"
	if isReal(metric) {
		field = "real"
	}
	fmt.Fprintf(w, "%%%%MatrixMarket matrix coordinate %s general\n%% %s of %s from rank row-1 to rank column-1\n%d %d %d\n",
		field, aggregate.MetricNames[metric], m.Query.Kinds, m.Size(), m.Size(), entries)
	for c := range m.Cells() {
		if metric.Of(c.Total()) == 0 {
			continue
		}
		line := append(strconv.AppendInt(w.AvailableBuffer(), int64(c.Src+1), 10), ' ')
		line = append(strconv.AppendInt(line, int64(c.Dst+1), 10), ' ')
		if _, err := w.Write(append(appendMetric(line, c.Amount, metric), '\n')); err != nil {
			return err
		}
	}
	return nil
}
