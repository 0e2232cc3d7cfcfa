package load

import (
	"os"
	"testing"

	"gomon/monitor/counters"
	"gomon/monitor/prof"
)

// atStart acts between the listing and the reading.
func atStart(act func()) Progress {
	return func(int64) (func(int64), func()) {
		act()
		return func(int64) {}, func() {}
	}
}

func TestCounterFileIsReplacedDuringTheLoad(t *testing.T) {
	const live = "output.1.4711-1f.counters"
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	data, err := os.ReadFile("../../monitor/counters/testdata/version1-dead.counters")
	check(err)
	p, err := counters.Decode(data)
	check(err)
	for _, name := range []string{"output.1.prof", "output-job-0badcafe.1.prof"} {
		for _, path := range []string{".", "out", live} {
			t.Chdir(t.TempDir())
			check(os.WriteFile(live, data, 0o666))
			loader := Loader{Warn: t.Errorf, Progress: atStart(func() {
				check(os.WriteFile(name, prof.Marshal(p), 0o666))
				check(os.RemoveAll(live))
			})}
			for range 2 { // the second time, it is gone before the load
				profiles, err := loader.Profiles([]string{path})
				if err != nil || len(profiles) != 1 || profiles[0].File != name {
					t.Errorf("%s: got %v, %v; want %s", path, profiles, err, name)
				}
			}
		}
	}
}
