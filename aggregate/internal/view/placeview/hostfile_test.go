package placeview

import (
	"fmt"
	"strings"
	"testing"
)

func TestHostFiles(t *testing.T) {
	for text, want := range map[string]string{
		"a slots=2\nb slots=1 max_slots=8\n":      "[{a 2} {b 1}]",
		"\ufeff# ours\r\n\r\n a : 2 # fat\r\n\tb": "[{a 2} {b 1}]",
		"a\nb\na\n":                                "[{a 2} {b 1}]",
		"a:1 ifhn=a-ib\nb 1\na SLOTS = 1\n":        "[{a 2} {b 1}]",
		"a max-slots=2\nb max_slots=8 slots=1\n":   "[{a 2} {b 1}]",
		"\xff\xfea\x00:\x002\x00\r\x00\n\x00b\x00": "[{a 2} {b 1}]",
		"a\nb\n":                   "[{a 0} {b 0}]",
		"a:2\r\rb\r":               "[{a 2} {b 1}]",
		"a\r\n\r-x\r":              `f:3: "-x" is not`,
		"# none\n":                 "f lists no host",
		"a\nb slots=0\n":           `f:2: "0" is not a number of slots`,
		"a:99999999999999999999\n": "f:1: \"99999999999999999999\" is not a number",
		"a slot=4\n":               `f:1: unknown setting "slot"`,
		"a b\n":                    `f:1: "b" is not a number`,
		"n[1-4]\n":                 "f:1: give one host on each line",
		"a\n$(true)\n":             `f:2: "$(true)" is not a host name`,
		"-x\n":                     `f:1: "-x" is not a host name`,
		"a:1048576\na\n":           "f:2: the limit is",
		"a\n" + strings.Repeat("b", 1<<17) + " slots=1": "f:2: the line is too long",
	} {
		nodes, err := ReadHosts(strings.NewReader(text), "f")
		got := fmt.Sprint(nodes)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%.60q: got %s, want %s", text, got, want)
		}
	}
}
