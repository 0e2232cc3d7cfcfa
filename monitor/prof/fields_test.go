package prof

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestFieldsAgreeWithTheStandardLibrary(t *testing.T) {
	pieces := []string{" ", "\t", "0", "7", "123456789", "18446744073709551615", "18446744073709551616", "x", "+", "\x01", "\xa0", "!"}
	for seed := range uint64(5000) {
		r, line := rand.New(rand.NewPCG(seed, 0)), ""
		for range r.IntN(12) {
			line += pieces[r.IntN(len(pieces))]
		}
		words, numbers := fields{rest: []byte(line)}, fields{rest: []byte(line)}
		for word := range strings.FieldsFuncSeq(line, func(c rune) bool { return c == ' ' || c == '\t' }) {
			if got := string(words.word()); got != word {
				t.Fatalf("%q: the word %q, want %q", line, got, word)
			}
			numbers.err = nil
			want, err := strconv.ParseUint(word, 10, 64)
			if got := numbers.number("test"); (err == nil) != (numbers.err == nil) || err == nil && got != want {
				t.Fatalf("%q: %q is read as %d, %v", line, word, got, numbers.err)
			}
		}
		if words.more() || numbers.more() {
			t.Fatalf("%q has words left", line)
		}
	}
}
