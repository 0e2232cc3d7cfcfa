// Package unpack gets at the text inside the forms in which users keep and send
// their files: compressed, in tar archives, or with a byte-order mark. It goes by
// content, not by name, and streams.
//
// [Each] visits every [Stream] in its input, and [One] is for input that should be
// a single file. [TrimCompression] gives the name that a file had before it was
// compressed.
package unpack
