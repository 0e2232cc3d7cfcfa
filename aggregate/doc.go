// Package aggregate is the model of a run, and the sums that every analysis and view shares.
// It opens no file: [gomon/aggregate/load] reads runs.
//
// A [Run] has a [Phase] for each stretch that the program wrote, and [Run.Total] covers all of it.
// Show [Phase.Warnings] with any number: they say where ranks are missing or counts fall short.
//
//   - By rank: [Phase.Ranks] yields each [Rank], with its times, calls and measures.
//   - By call site: [Phase.Sites] and [Phase.Functions].
//   - By host: [Matrix.Hosts].
//   - By phase: [Phase.Spent] for time, [Phase.Stats] for traffic, and [Phase.Measures].
//   - By pair of ranks: [Phase.Matrix], of the traffic that a [Query] selects. The [App] view is what
//     the application asked for and [Wire] what the library sent for it; neither counts a byte twice.
//
// A [Matrix] keeps a collective that treats all peers alike as one entry for each
// rank. [Matrix.Cells] expands those into pairs, which can be the square of the
// ranks; [Matrix.Fold] and [Matrix.Hosts] add them up by group. Sums over pairs can
// pass 64 bits, so each is a [Count].
//
// # When internal traffic is incomplete
//
// A run is labelled wire-incomplete if either of two checks finds less internal traffic
// than any algorithm needs.
//
//   - One rank, which sets the flag wire-incomplete. The least: its own data, once, of each
//     blocking bcast, allreduce, allgather, scatter and alltoall. Applies to: its whole-run
//     file, also if cut short or paused.
//   - All ranks, by monagg. The least: the logical volume of all collectives, but 2/n of it
//     for allreduce and scans among n ranks; a message for each member of a barrier.
//     Applies to: the whole-run files, or all phases, of a run that finished with no pause,
//     loss or foreign process.
package aggregate
