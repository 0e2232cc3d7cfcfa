package cli

import (
	"os"
	"testing"

	"gomon/internal/must"
	"gomon/monitor/prof"
)

func TestHosts(t *testing.T) {
	enterJob(t, 3, func(p *prof.Profile) { p.Run.Host = []string{"a", "a", "=b,\x1b"}[p.Rank] })
	const b = `"'=b,\x1b"`
	equal(t, monagg(t, "hosts --format csv prof/phase_1", 0), csvHeader+"a,a,40,10\na,"+b+",44,11\n"+b+",a,48,12\n")
	contains(t, monagg(t, "hosts --format json prof/phase_1", 0), `{"name":"a","ranks":[0,1]}`,
		`"on_node":{"bytes":40,"msgs":10},"off_node":{"bytes":92,"msgs":23}`, `"off_node_share":{"bytes":0.6969`)
	contains(t, monagg(t, "prof/phase_1", 0), "Off node: 69.7% of bytes (92 B of 132 B)")

	must.Succeed(t, os.Remove("prof/phase_1.1.prof"))
	contains(t, monagg(t, "hosts prof/phase_1", 0, "incomplete"), "100.0% of bytes (48 of 48)", "leaves out 40 to or from")
}
