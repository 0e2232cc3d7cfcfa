package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"
)

// JSON writes a value, on one line unless there is an indent. It also escapes the
// control and format characters that JSON allows and a terminal acts on.
func JSON(out io.Writer, value any, indent string) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	isControl := func(r rune) bool { return r != '\n' && !strconv.IsPrint(r) }
	for text := encoded.Bytes(); ; {
		at := bytes.IndexFunc(text, isControl)
		if at < 0 {
			_, err := out.Write(text)
			return err
		}
		r, width := utf8.DecodeRune(text[at:])
		escaped := text[:at:at]
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
		if _, err := out.Write(escaped); err != nil {
			return err
		}
		text = text[at+width:]
	}
}
