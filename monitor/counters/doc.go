// Package counters turns a counter file into a profile.
//
// A rank counts in a mapped file, which outlives it if it is killed and can be read
// while it runs. [ReadFile] gives a [File]: the [prof.Profile] so far, and whether
// the rank still lives. [Decode] does the same for bytes in memory, such as the
// snapshot of a phase. Both check all that they use, and skip the records of later
// releases.
//
// monitor/internal/store/layout.h is the writing side, and docs/counter-file.md
// the specification.
package counters
