// Package monitor keeps one rank's counters, from the start of MPI to its end,
// and cuts them into phases. It knows nothing of MPI.
//
// It is C, since it runs on the application's threads, and exports nothing to
// Go: importing it links that C into a program, as gomon/interpose does. To read
// what it leaves, use gomon/monitor/prof for profiles and gomon/monitor/counters
// for raw counters.
//
// The C is in layers, each a package under internal that sees the headers of
// those before it only: base, rank, store, comms, snapshot, earlier, output, and then
// this folder.
package monitor
