// Package palette is the colour scale of gomon's pictures.
//
// [At] gives the colour of a fraction from 0 to 1. How a volume becomes that
// fraction is left to the picture.
package palette
