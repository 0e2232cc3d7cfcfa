// Package load reads files, folders and archives into the runs of [gomon/aggregate].
//
// It takes gomon's profiles, counter files, host files and job files, and the files of
// Open MPI's monitor, plain or compressed. A [Loader] sorts what it finds into one run
// for each MPI world, and counts a profile once however often it is given.
package load
