// Package apps checks gomon's counts on real applications. Their packages are
// large, so the tests have the build tag "matrix", which make test-matrix sets.
package apps
