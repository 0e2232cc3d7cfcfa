// Package install checks make install and make dist, from a clone and outside
// the checkout. Old glibc and arm64 are under the build tag "matrix".
package install
