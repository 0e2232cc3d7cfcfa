// Package figure draws a matrix as a picture fit for a paper.
//
// [PNG] and [SVG] draw the same heat map of an [aggregate.Matrix], as [Options]
// describe it, in the colours of [gomon/aggregate/internal/view/palette].
// [gomon/aggregate/internal/view/export] offers both among its formats.
package figure
