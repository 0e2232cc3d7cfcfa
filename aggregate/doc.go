// Package aggregate sorts profiles into runs and phases, and adds them up to
// matrices and totals. It only computes: its sub-packages render.
//
// A [Loader] reads files, folders and archives, and returns a [Run] for each MPI
// world in them. A run has a [Phase] for each stretch that the program wrote, and
// [Run.Total] covers all of it. Show [Phase.Warnings] with any number: they say
// where ranks are missing or counts fall short.
//
// [Phase.Stats] gives a phase's totals, and [Phase.Matrix] the traffic between its
// ranks that a [Query] selects. The [App] view is what the application asked for
// and [Wire] what the library sent for it; neither counts a byte twice.
//
// A [Matrix] keeps a collective that treats all peers alike as one entry for each
// rank. [Matrix.Cells] expands those into pairs, which can be the square of the
// ranks; [Matrix.Fold] and [Matrix.Hosts] add them up by group. Sums over pairs can
// pass 64 bits, so each is a [Count].
package aggregate
