package cli

import (
	"fmt"
	"os"
	"testing"

	"gomon/internal/must"
	"gomon/monitor/prof"
)

func TestStoredRunsByPrefix(t *testing.T) {
	enterHistory(t)
	monagg(t, "@latest", 2, "no stored run")
	add := func(name string, ranks int) {
		must.Succeed(t, os.RemoveAll("prof"))
		writeJob(t, ranks)
		monagg(t, "history add --replace prof --name "+name, 0)
	}
	has := func(key string, ranks int) {
		t.Helper()
		contains(t, monagg(t, "@"+key, 0), fmt.Sprint(ranks, " ranks"))
		contains(t, monagg(t, "history show "+key, 0), fmt.Sprint(ranks, " ranks"))
	}
	add("base", 3)
	add("baseline", 4)
	add("nightly", 5)
	has("base", 3)
	has("basel", 4)
	has("latest", 5)
	monagg(t, "@ba", 2, `"ba" is ambiguous: it starts base, baseline`)
	monagg(t, "history rm night", 2, "no stored run")
	contains(t, monagg(t, "history export n", 0), "to nightly")
	add("base", 6)
	has("latest", 6)
	add("latest", 7)
	add("last", 8)
	has("latest", 7)
}

func TestRunsAndCommunicatorsByPrefix(t *testing.T) {
	enterJob(t, 3, func(p *prof.Profile) {
		p.Comms = append(p.Comms, prof.Comm{ID: 0xdef, Members: prof.GroupOf(0, 1, 2)})
	})
	const matrix = "matrix --format csv --phase all prof "
	equal(t, monagg(t, matrix+"--comm 0000000000000A", 0), csvHeader+"1,2,0,1\n2,1,2049,1\n")
	for _, command := range []string{matrix, "diff prof prof "} {
		monagg(t, command+"--comm 00", 2, "ambiguous: it starts 0000000000000abc, 0000000000000def")
	}
	contains(t, squeezed(monagg(t, "diff prof prof --comm 0000000000000a", 0, "same run")), "p2p 0 0 =", "rma 2,049 2,049 =")

	p := profile(0, 1, 0)
	p.Run.Job, p.Run.Start = "job-old", p.Run.Start.AddDate(-1, 0, 0)
	p.Flows = p.Flows[:1]
	writeFile(t, "prof/old.0.prof", string(prof.Marshal(p)))
	equal(t, monagg(t, matrix+"--run jo", 0), csvHeader+"0,0,40,10\n")
	monagg(t, matrix+"--run j", 2, "ambiguous: it starts j1, job-old")
}
