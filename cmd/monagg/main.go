// Monagg merges the .prof files of an MPI job into summaries and matrices.
package main

import (
	"os"
	"runtime/debug"

	"gomon/aggregate/cli"
)

// version is set by the linker.
var version = "devel"

func main() {
	debug.SetGCPercent(usualPercent)
	app := cli.App{Version: version, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Collector: &collector{}}
	os.Exit(app.Run(os.Args[1:]))
}
