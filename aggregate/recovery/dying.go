package recovery

import (
	"slices"
	"time"

	"gomon/monitor/counters"
)

// dyingTime is how long ranks may outlast the launcher that killed them.
const dyingTime = 5 * time.Second

// AfterDeaths returns what read finds once no rank in it lives, or those that
// do have had time to die.
func AfterDeaths(read func() ([]*counters.File, []error)) ([]*counters.File, []error) {
	isLive := func(f *counters.File) bool { return f.Live }
	files, errs := read()
	for end := time.Now().Add(dyingTime); slices.ContainsFunc(files, isLive) && time.Now().Before(end); {
		time.Sleep(50 * time.Millisecond)
		files, errs = read()
	}
	return files, errs
}
