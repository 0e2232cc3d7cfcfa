// Package export writes a matrix in the formats that other programs read.
//
// Choose a [Format] from [Formats] by its name, and call [Format.Write]. Some
// output grows as the square of the ranks, so [Format.Check] tells beforehand
// whether a matrix is too large. [HostsCSV] and [HostsJSON] write the traffic
// between hosts, and [Inert] keeps a spreadsheet from taking a user's text for a
// formula.
package export
