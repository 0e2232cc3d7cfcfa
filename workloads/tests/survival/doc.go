// Package survival tests that the application survives the shim, and that the
// counts survive the application.
package survival
