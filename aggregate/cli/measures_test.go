package cli

import (
	"os"
	"slices"
	"testing"

	"gomon/internal/must"
	"gomon/monitor/prof"
)

func measuring(m prof.Measure, without ...int) func(*prof.Profile) {
	return func(p *prof.Profile) {
		if !slices.Contains(without, p.Rank) {
			p.Measurements = append(p.Measurements, prof.Measurement{Measure: &m, Value: 1500})
		}
	}
}

func TestMeasuresOfALaterRelease(t *testing.T) {
	energy := prof.Measure{Name: "energy", Title: "\x1b[2J`Energy`", Unit: "joules", Rule: prof.Sum}
	enterJob(t, 3, measuring(energy), measuring(prof.Measure{Name: "rank", Unit: prof.Count, Rule: prof.Max}))
	contains(t, monagg(t, "export --table ranks --phase 1-2 prof", 0), ",stopped_seconds,cpu_seconds,", "energy_joules\n1-2,0,node7,3,,,,,", ",3000\n")
	contains(t, monagg(t, "--details --phase 1 prof", 0), `\x1b[2J`, "1,500 joules a rank")

	must.Succeed(t, os.Rename("prof", "whole"))
	writeJob(t, 3, measuring(energy, 1))
	contains(t, monagg(t, "export --table ranks --phase all prof", 0), ",1500\nall,1,", ",\nall,2,")
	contains(t, monagg(t, "diff --format markdown whole prof", 0), "| `\\x1b[2J\\x60Energy\\x60, mean of a rank` | 1,500 joules | unknown |")

	writeJob(t, 3, measuring(energy, 1), measuring(prof.Measure{Name: "energy", Unit: "watts", Rule: prof.Sum}, 0, 2))
	monagg(t, "prof", 2, "phase_1.1.prof: the measure energy has another unit or rule")
}
