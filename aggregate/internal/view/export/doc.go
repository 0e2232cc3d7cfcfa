// Package export writes a matrix in the formats that other programs read: see [Formats].
package export
