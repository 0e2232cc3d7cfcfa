// Package source turns the return addresses of a profile into functions, files and lines.
//
// A rank stores only an object's path and build, and an offset. A [Resolver] finds that very
// build and its debug information, and gives as much as they hold: the frames of inlined and
// real functions, or a symbol, or nothing. It never answers from another build.
package source
