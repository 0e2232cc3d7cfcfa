// Package traffic works out the profiles that a workload must produce, from a
// list of its calls, and compares them with those that a monitor wrote.
//
// Make a [Plan] for the job with [NewPlan], and add each call with a method such
// as [Plan.Send] or [Plan.Barriers]. A rank that checks only itself uses
// [NewRankPlan]. [TallyOf] reduces profiles, planned or observed, to a [Tally] of
// named numbers, and [Diff] says in words where two tallies differ.
//
// The package needs no MPI.
package traffic
