// Package diff compares two runs, and judges whether the second is slower or sends more
// than the first.
//
// The work grows with the records of the files: a uniform collective is never
// expanded into pairs.
package diff
