// Package e2e holds the tests that run gomon as users do, on real MPI libraries.
package e2e
