package export

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"gomon/aggregate"
)

// writeMat writes a line of numbers for each sender.
func writeMat(w *bufio.Writer, m *aggregate.Matrix, metric aggregate.Metric) error {
	var line []byte
	for _, row := range m.Rows() {
		line = line[:0]
		for _, v := range row {
			line = append(appendMetric(line, v, metric), ' ')
		}
		line[len(line)-1] = '\n'
		if _, err := w.Write(line); err != nil {
			return err
		}
	}
	return nil
}

// writeNpy writes NumPy's format 1.0, a row at a time.
func writeNpy(w *bufio.Writer, m *aggregate.Matrix, metric aggregate.Metric) error {
	const magic, alignment = "\x93NUMPY\x01\x00", 64
	dtype := "<u8"
	if isReal(metric) {
		dtype = "<f8"
	}
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%d, %d), }", dtype, m.Size(), m.Size())
	header += strings.Repeat(" ", alignment-1-(len(magic)+2+len(header))%alignment) + "\n"
	data := append(binary.LittleEndian.AppendUint16([]byte(magic), uint16(len(header))), header...)
	for _, row := range m.Rows() {
		for _, v := range row {
			word := metric.Count(v.Volume)
			if value, ok := metric.Real(v); ok {
				word = math.Float64bits(value)
			}
			data = binary.LittleEndian.AppendUint64(data, word)
		}
		if _, err := w.Write(data); err != nil {
			return err
		}
		data = data[:0]
	}
	return nil
}
