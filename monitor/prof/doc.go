// Package prof is the model of one rank's profile, with the reader and writer of
// .prof files. The shim and the tools share nothing but this package, and
// docs/format.md specifies its text.
//
// A [Profile] is what one rank sent in one [Phase] of a [Run]. Its traffic is a
// list of [Flow] values: each is a [Volume] of one [Kind], with one peer in one
// [Comm]. A collective that treats all peers alike is a single uniform flow, which
// [Profile.Peers] expands. A kind that the profile did not observe is unknown, not
// zero.
//
// [Read] and [ReadFile] take gomon's files, those of Open MPI's monitor, and a
// job's log that holds either. [ReadLeniently] goes on past damage, and [Scan]
// checks a stream without keeping it. [Marshal] writes a profile, with any
// [Extensions] that a later release put in it. [Profile.Rows] gives the sums that
// Open MPI's scripts read.
//
// To add up the ranks of a job, use [gomon/aggregate].
package prof
