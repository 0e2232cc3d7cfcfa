package prof

import (
	"fmt"
	"strings"
	"testing"
)

func withMeasures(t *testing.T, records ...string) string {
	t.Helper()
	lines := "#:measure\t1\t" + strings.Join(records, "\n#:measure\t1\t")
	return strings.Replace(version1Text(t), "#:end\t1\trecords=18", fmt.Sprintf("%s\n#:end\t1\trecords=%d", lines, 18+len(records)), 1)
}

func TestMeasuresOfALaterReleaseAreKept(t *testing.T) {
	want := version1()
	want.Measurements = []Measurement{{&Measure{"energy", "Energy", "joules", Sum}, 7}}
	want.Extensions = &Extensions{Records: []Record{{"measure", "\theat unit=K/s rule=mean value=1.5"}}, Pairs: map[string][]string{"measure energy": {"off=1"}}}
	expectProfiles(t, withMeasures(t, `energy title="Energy" unit=joules rule=sum value=7 off=1`, "heat unit=K/s rule=mean value=1.5"), want)
	expectProfiles(t, string(Marshal(want)), want)
}

func TestDamagedMeasuresAreRefused(t *testing.T) {
	const sound = "cpu unit=ns rule=sum value=1"
	var many []string
	for i := range MaxMeasures + 1 {
		many = append(many, fmt.Sprint(i, sound))
	}
	for want, records := range map[string][]string{
		"expected the measure's name": {"a,b unit=ns rule=sum value=1"},
		"expected a unit":             {`cpu unit="=1" rule=sum value=1`},
		"lacks its unit or its rule":  {"cpu unit=ns value=1"},
		"for the measure's value":     {"cpu unit=ns rule=sum"},
		"cpu has a second record":     {sound, sound},
		"more than 256 measures":      many,
	} {
		expectError(t, withMeasures(t, records...), want)
	}
}
