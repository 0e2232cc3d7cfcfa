package units

import (
	"cmp"
	"math"

	"gomon/monitor/prof"
)

// Column names a measure in tables for scripts, with the unit of [Number].
func Column(m prof.Measure) string {
	switch m.Unit {
	case prof.Nanoseconds:
		return m.Name + "_seconds"
	case prof.Count:
		return m.Name
	}
	return m.Name + "_" + string(m.Unit)
}

// Number returns a measure's value as its [Column] has it.
func Number(m prof.Measure, value float64) float64 {
	if m.Unit == prof.Nanoseconds {
		return value / 1e9
	}
	return value
}

// Measured writes a measure's value for people.
func Measured(m prof.Measure, value float64) string {
	switch m.Unit {
	case prof.Nanoseconds:
		return Time(value)
	case prof.Bytes:
		return Bytes(value)
	}
	number := fixed(value, 0)
	if value != math.Trunc(value) {
		number = threeDigits(value)
	}
	if m.Unit == prof.Count {
		return number
	}
	return number + " " + string(m.Unit)
}

// Title names a measure for people.
func Title(m prof.Measure) string { return Clip(cmp.Or(m.Title, m.Name), 40) }

// TitleOverRanks names one value for all ranks. ifSum says what that is for a measure that adds up.
func TitleOverRanks(m prof.Measure, ifSum string) string {
	if m.Rule == prof.Max {
		return Title(m) + ", largest of a rank"
	}
	return Title(m) + ", " + ifSum
}
