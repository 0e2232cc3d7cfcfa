package summary

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jedib0t/go-pretty/v6/text"

	"gomon/aggregate"
	"gomon/monitor/prof"
)

// Printable escapes all in s that a terminal would act on instead of showing.
func Printable(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, width := utf8.DecodeRuneInString(s)
		if strconv.IsPrint(r) && (r != utf8.RuneError || width > 1) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.QuoteToASCII(s[:width]), `"`))
		}
		s = s[width:]
	}
	return b.String()
}

// clip returns s, printable and at most width characters long.
func clip(s string, width int) string {
	runes := []rune(Printable(s))
	if len(runes) <= width {
		return string(runes)
	}
	return string(runes[:width-3]) + "..."
}

// exact writes all digits, in threes.
func exact(c aggregate.Count) string { return inThrees(c.String()) }

func inThrees(digits string) string {
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

var byteUnits = []string{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}

// rounded writes a number of bytes with about three digits.
func rounded(bytes float64) string {
	unit := 0
	for ; bytes >= 1024 && unit < len(byteUnits)-1; unit++ {
		bytes /= 1024
	}
	decimals := 0
	switch {
	case bytes == float64(int64(bytes)):
	case bytes < 9.995:
		decimals = 2
	case bytes < 99.95:
		decimals = 1
	}
	return fmt.Sprintf("%.*f %s", decimals, bytes, byteUnits[unit])
}

func (s Style) bytes(c aggregate.Count) string {
	if s.Exact {
		return exact(c)
	}
	return rounded(c.Float())
}

func (s Style) average(bytes float64) string {
	if s.Exact {
		return strconv.FormatFloat(bytes, 'f', 2, 64)
	}
	return rounded(bytes)
}

func (s Style) mean(t aggregate.Total) string {
	return s.average(t.Bytes.Float() / max(1, t.Msgs.Float()))
}

// bar draws a value in proportion to the largest.
func bar(value, largest float64) string {
	const width = 20
	return fmt.Sprintf("%-*s", width, strings.Repeat("▇", int(math.Round(width*value/max(1, largest)))))
}

func (s Style) cell(v prof.Volume) string {
	switch {
	case v == prof.Volume{}:
		return none
	case s.Metric == aggregate.Msgs:
		return exact(aggregate.CountOf(v.Msgs))
	case s.Metric == aggregate.Avg:
		return s.average(aggregate.Average(v))
	}
	return s.bytes(aggregate.CountOf(v.Bytes))
}

// sizeClass describes the messages in a bucket of a histogram.
func sizeClass(bucket int) string {
	if bucket < 2 {
		return fmt.Sprintf("%d B", bucket)
	}
	low := float64(uint64(1)<<(bucket-2)) * 2
	return fmt.Sprintf("%s to <%s", rounded(low), rounded(2*low))
}

func duration(d time.Duration) string {
	unit := time.Microsecond
	for d/unit >= 1000 && unit < time.Second {
		unit *= 10
	}
	return d.Round(unit).String()
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return exact(aggregate.CountOf(uint64(n))) + " " + noun
}

// frequency writes a number of events, which over a time need not be whole.
func frequency(n float64) string {
	if n < 10 && n != math.Trunc(n) {
		return strconv.FormatFloat(n, 'g', 2, 64)
	}
	return exact(aggregate.CountOf(uint64(math.Round(n))))
}

// fit cuts each line of a block to width, and keeps its colours.
func fit(block string, width int) string {
	lines := strings.Split(block, "\n")
	for i := range lines {
		lines[i] = text.Trim(lines[i], width)
	}
	return strings.Join(lines, "\n")
}
