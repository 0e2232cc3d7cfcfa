// Package palette is the colour scale of gomon's pictures.
package palette
