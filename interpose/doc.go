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
//
// # One library for every MPI
//
// A wrapper takes every handle as a word and passes it on; library/abi.c has the handle
// width and the few constants of each ABI. Each function is also exported as PMPI_, which
// the Fortran bindings call. Such a call counts only if it comes from those bindings, which
// leaves out the library's own calls, such as those of MPI-IO.
//
// # The path of a message
//
// Every wrapper has one shape: enter, call, leave (frame.h). A wrapper that counts first looks up
// the communicator and the datatype in lock-free maps, and after a success adds to a
// cell. The lookups come first because another thread may free a handle as soon as the
// message has arrived. They never call MPI, so a wrong or ignored argument is harmless.
// A call in which the program's error handler has run is no success, whatever it returns (errhandlers.c).
//
// A cell holds messages and bytes for one communicator, peer, function and size class;
// totals and histograms are sums of cells. Each thread has its own cells, so counting takes
// no lock and no atomic instruction. Cells exist only for traffic that happened, and a
// collective that treats all peers alike is one cell. They live in a mapped file.
//
// Most calls repeat earlier ones, and take a fast path. Each thread caches memos, which map a call's raw
// arguments and return address straight to its cell: one lookup in place of three (communicator, datatype,
// cell). Each memo also predicts the next, so a loop makes no lookup at all. Freeing a handle invalidates the
// memos that depend on it. If those are many, or a communicator is renamed, a shared epoch invalidates all.
//
// On the fast path, a store whose address depends on a chain of loads costs more than a dozen instructions,
// since the library's loads wait for that address. So the wrapper takes its addresses from the thread's own
// state (tally_shard), not through the memo, and keeps them in registers across the call.
//
// The shim sends no MPI message. Its only outside request is under MPICH's Hydra, where a
// spawned rank asks the local proxy for the name of its world.
package interpose
