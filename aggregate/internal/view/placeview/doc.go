// Package placeview writes a placement as a table, as JSON and in the launchers' formats, and a
// traffic graph for METIS and Scotch. It also parses the launchers' host files, by the same rule for host names.
package placeview
