package cli

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"gomon/internal/must"
	"gomon/monitor/prof"
)

func TestEarlierNamesRunsThatOthersRead(t *testing.T) {
	enterJob(t, 3, func(p *prof.Profile) { p.Run.Command, p.Run.Start = "./old\x1b 1", p.Run.Start.Add(-time.Hour) })
	monagg(t, "earlier prof", 0, "no earlier runs")
	monagg(t, "earlier absent", 2, "no such file")
	must.Succeed(t, os.Rename("prof", "old"))
	writeJob(t, 4)
	must.Succeed(t, os.Mkdir("prof/earlier", 0o777))
	must.Succeed(t, os.Rename("old", "prof/earlier/1f"))

	list := monagg(t, "earlier prof", 0)
	if !regexp.MustCompile(`─\n prof/earlier/1f +2026-01-05 08:30:00 +\./old\S+ 1 +3\n$`).MatchString(list) || strings.Contains(list, "\x1b") {
		t.Errorf("the list is\n%s", list)
	}
	contains(t, monagg(t, "prof", 0), "Run      4 ranks", "monagg earlier DIR")
	contains(t, monagg(t, "prof/earlier/1f", 0), "Run      3 ranks")
}
