// Package cli is monagg's command line.
//
// An [App] holds the streams of one invocation, and [App.Run] takes its arguments
// and returns the exit status, so a program or a test can run monagg without a
// process. Each subcommand loads runs with [gomon/aggregate] and hands them to the
// package that does its work. [Manual] describes the commands for man pages and
// completion.
package cli
