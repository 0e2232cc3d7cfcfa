// Package watch follows running ranks through their counter files and host files. It only reads.
//
// Give [Watcher.LookAt] the profiles from [gomon/aggregate/load.Current] at intervals. It
// sorts them into a [Job] for each run, with a [Rank] for each process, and the
// [Watcher] remembers enough to tell what has changed since the last look.
package watch
