package units

import (
	"strconv"
	"strings"
	"unicode/utf8"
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

// Counted writes a number and its noun.
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return InThrees(strconv.Itoa(n)) + " " + noun
}

// Clip returns s, printable and at most width characters long.
func Clip(s string, width int) string {
	runes := []rune(Printable(s))
	if len(runes) <= width {
		return string(runes)
	}
	return string(runes[:width-3]) + "..."
}
