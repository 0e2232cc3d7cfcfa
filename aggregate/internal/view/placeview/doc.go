// Package placeview writes a placement as a table, as JSON and in the launchers' formats, and a
// traffic graph for METIS and Scotch. It also parses the launchers' host files, by the same rule for host names.
package placeview

import "gomon/aggregate/internal/analysis/place"

// Node is a host of a host file.
type Node place.Node

// MaxNodes limits the hosts of a host file.
const MaxNodes = place.MaxNodes

// MaxSlots limits the slots of one host.
const MaxSlots = place.MaxSlots
