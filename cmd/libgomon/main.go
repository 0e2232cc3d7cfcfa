// Libgomon is the library to preload into an MPI job. Build it with
// cmd/libgomon/build.sh, which keeps the Go runtime from starting at load.
package main

import _ "gomon/interpose"

func main() {}
