// Package release tests that what was written against the last release still
// works. It compares the tree with a record of that release: additions pass,
// and removals and incompatible changes fail.
//
// The record, testdata/names.txt, lists the shim's symbols, MPI_T variables, environment
// variables, commands, flags and make targets. At a release, "make release-record" rewrites it.
// Go packages are no part of the promise.
package release
