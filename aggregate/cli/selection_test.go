package cli

import (
	"testing"
	"time"

	"gomon/monitor/prof"
)

func TestCommandsOnOneRunChooseAlike(t *testing.T) {
	enterJob(t, 3)
	t.Chdir("prof")
	writeJob(t, 4, func(p *prof.Profile) { p.Run.Job, p.Run.Start = "j0", p.Run.Start.Add(-time.Hour) })
	for _, command := range []string{"export --table ranks", "report -o -", "findings --format json", "matrix --format csv"} {
		newest := monagg(t, command+" .", 0, "")
		older := monagg(t, command+" prof", 0, "")
		equal(t, monagg(t, command+" . prof", 0, "using run 2, the newest"), newest)
		equal(t, monagg(t, command+" --run j0 . prof", 0, ""), older)
		monagg(t, command+" --run 3 . prof", 2, "neither a number from 1 to 2")
	}
}
