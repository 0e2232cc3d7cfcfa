package cli

import (
	"encoding/json"
	"os"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"gomon/internal/must"
	"gomon/monitor/prof"
)

// unprintable has C0 and C1 controls, bidi marks, other format characters, a line separator and invalid UTF-8.
const unprintable = "\x1b[2J\u009b\u0085\u202e\u2066\u200b\ufeff\U000e0041\u2028\x9b\xff"

func TestNamesStayTextInEveryCommand(t *testing.T) {
	enterHistory(t)
	writeJob(t, 3, timed, func(p *prof.Profile) {
		for _, name := range []*string{&p.Run.Host, &p.Run.Job, &p.Run.Command, &p.Run.Library, &p.Phase.Name, &p.Phase.Prefix, &p.Comms[0].Name, &p.Timing.Objects[0].Path} {
			*name += unprintable
		}
		p.Phase.Flags |= prof.Lossy // for warnings
	})
	const dir = "p" + unprintable
	must.Succeed(t, os.Rename("prof", dir))
	writeJob(t, 3, working(1000, 0, 500))
	lines := map[string]string{"history add --tag k=\u202e\U000e0041 DIR": "0", "--comm none DIR": "2", "--phase none DIR": "2", "--DIR": "2", "DIR/none": "2", "@DIR": "2", "top DIR/none": "2"}
	for command, formats := range map[string]string{
		"DIR prof --details --metric": "bytes wait", "matrix DIR --format": "table csv json mtx svg", "hosts DIR --format": "table csv json",
		"place DIR --format": "table json metis", "diff prof DIR --details --format": "table json markdown", "report DIR -o": "-",
		"export DIR --table": "pairs ranks functions sites waits sizes stacks", "export DIR --format json --table": "pairs ranks sites stacks",
		"history list --format": "table csv json", "history show latest --format": "table json", "history trend --format": "table csv json",
	} {
		for format := range strings.FieldsSeq(formats) {
			lines[command+" "+format] = "0"
		}
	}
	check := func(line, status string) {
		args := strings.Split(line, " ")
		for i := range args {
			args[i] = strings.ReplaceAll(args[i], "DIR", dir)
		}
		out, rest := outcome(args...)
		if !strings.HasPrefix(rest, status) {
			t.Errorf("monagg %s: want status %s, got %q", line, status, rest)
		}
		for text := range strings.Lines(out + rest) {
			if !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && !strconv.IsGraphic(r) }) {
				t.Errorf("monagg %s: %.300q", line, text)
			}
		}
	}
	check("history add DIR", "0")
	for line, status := range lines {
		check(line, status)
	}
	for _, line := range []string{"history export latest -o xDIR", "merge DIR/output", "profile2mat DIR/output.0.prof"} {
		check(line, "0")
	}

	var shown struct{ Job string }
	must.Succeed(t, json.Unmarshal([]byte(monagg(t, "history show --format json latest", 0)), &shown))
	equal(t, shown.Job, string([]rune("j1"+unprintable)))
}
