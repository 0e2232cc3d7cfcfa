// Package figure draws a matrix as a heat map fit for a paper, in PNG or SVG.
package figure
