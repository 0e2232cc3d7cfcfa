// Package recovery turns the counter files of dead ranks into ordinary profiles.
//
// Read the files with [gomon/monitor/counters], through [AfterDeaths] if the job
// has only just been killed or [AfterKills] if it may have been, and give each to
// [Recovery.Recover]. [Recovery.RecoverHosts] then adds what other hosts published. It never
// overwrites counts that it does not replace with later ones: where two runs want
// one name, the earlier gets another.
package recovery
