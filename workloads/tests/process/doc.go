// Package process tests the shim in every kind of process that it can find
// itself in: threaded, spawned, partly preloaded, or beside another tool.
package process
