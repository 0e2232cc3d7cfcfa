// Package cluster tests monagg run and monagg top on real jobs, on one host and
// on several. The hosts are network namespaces inside a user namespace.
package cluster
