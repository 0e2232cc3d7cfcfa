// Package summary lays out runs, phases and matrices for people at a terminal.
// All text that comes from a profile passes through [units.Printable].
package summary
