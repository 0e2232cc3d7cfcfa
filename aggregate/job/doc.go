// Package job runs a user's command under the shim, and finds what it recorded.
//
// [FindLibrary] locates the shim. [Job.Command] prepares the command so that its
// launcher passes the shim to the ranks, [Job.Run] runs it, and [Job.Collect]
// returns the runs that it left. Where profiles are absent, [Job.WhyNothing] and
// [Job.WhyMissing] give the likely causes.
package job
