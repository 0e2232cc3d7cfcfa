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
	debug.SetGCPercent(50) // a large run's profiles stay in memory, and by default as much again would be garbage
	app := cli.App{Version: version, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}
	os.Exit(app.Run(os.Args[1:]))
}
