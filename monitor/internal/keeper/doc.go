// Package keeper is libgomon.so run as a program: one process for each job and
// host, started by the first rank there.
//
// It is the only place where the library's Go runs. It formats and stores the
// snapshots that ranks send, cuts timed phases from their mapped counters, publishes
// the host, and writes the profile of a rank that dies. It leaves with its last rank.
// output/protocol.h is what the two sides say.
package keeper
