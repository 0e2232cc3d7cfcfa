package load_test

import (
	"fmt"
	"log"

	"gomon/aggregate/load"
)

// A path can also be a folder, a prefix, an archive or a job file.
func Example() {
	runs, err := load.Loader{Warn: log.Printf}.Load([]string{"testdata/ring.prof"})
	if err != nil {
		log.Fatal(err)
	}
	for _, run := range runs {
		fmt.Println(run.Size, "ranks in", run.Total().Title())
	}
	// Output: 4 ranks in the whole run (ring)
}
