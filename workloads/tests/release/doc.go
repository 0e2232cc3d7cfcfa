// Package release tests that what was written against the last release still
// works. It compares the tree with a record of that release: additions pass,
// and removals and incompatible changes fail.
//
// The record, testdata/names.txt, lists the symbols, MPI_T variables, environment variables,
// commands, flags and make targets that the release's user docs show: README.md, docs/ but for
// architecture.md, gomon.h and the commands' help. Any other name, and any Go API, is free to
// change. At a release, "make release-record" rewrites the record.
package release
