// Package interpose is the part of gomon that faces MPI: the wrappers, the
// rules that size each call, and what is remembered of MPI's handles.
//
// It is all C, since it runs inside every MPI call, and it includes no mpi.h,
// so that one build serves every library. It exports nothing to Go;
// cmd/libgomon links it into libgomon.so. The wrappers are generated from the
// table in gen/calls.go.
//
// The C is in layers, each a package under internal that sees the headers of
// those before it only: loader, library, handles, sites, count, mpit, and then
// this folder. All of them see gomon/monitor.
package interpose
