// Package tree tests the source tree itself: the direction of its imports, and its manual.
package tree
