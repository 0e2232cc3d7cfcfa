// Package unpack gets at the text inside the forms in which users keep and send
// their files: compressed, in tar archives, or with a byte-order mark. It goes by
// content, not by name, and streams.
package unpack
