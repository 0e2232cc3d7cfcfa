// Package secrets tests that the secrets of a command line reach no file.
package secrets
