package history_test

import (
	"fmt"
	"log"
	"os"
	"path/filepath"

	"gomon/aggregate"
	"gomon/aggregate/history"
)

// A stored run is loaded by its name, as its files were by their path.
func Example() {
	dir, err := os.MkdirTemp("", "history")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	db := history.DB{Path: filepath.Join(dir, "history.db")}
	loader := aggregate.Loader{Warn: log.Printf, Stored: db.Profiles}

	in, err := history.Load(loader, []string{"../testdata/ring.prof"})
	if err != nil {
		panic(err)
	}
	entry := history.Entry{Name: "base"}
	entry.Describe(in.Runs)
	entry, err = db.Add(entry, in.Profiles(), false)
	if err != nil {
		panic(err)
	}
	fmt.Println(entry.Name, "sent", entry.Traffic["app"].Bytes, "bytes")

	runs, err := loader.Load([]string{"@base"})
	if err != nil {
		panic(err)
	}
	fmt.Println(runs[0].Size, "ranks on", runs[0].Hosts())
	// Output:
	// base sent 40960 bytes
	// 4 ranks on [node0 node1]
}
