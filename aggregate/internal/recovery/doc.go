// Package recovery turns the counter files of dead ranks into ordinary profiles.
//
// It never overwrites counts that it does not replace with later ones: where two runs
// want one name, the earlier gets another.
//
// # What monagg recover does
//
//   - The rank still runs. Waits half a second for a kill to arrive, and up to 5 seconds if
//     the rank is ending or has lost its launcher or another rank. Then skips it, and says
//     so.
//   - The rank's keeper is writing its profile. Leaves it to the keeper. Any number of
//     recover commands can run at once.
//   - No DIR is given, and the run's output folder is neither the default one nor that of
//     -o. Leaves the file, and says so. Name the file or its folder to recover it.
//   - The counter file is damaged, or the profile cannot be written. Keeps the file, goes
//     on with the rest, and exits with 2.
//   - The rank had already written that profile. Keeps the profile.
//   - Another run's profile has the name. Keeps both and says so. The later run gets the
//     name, and the earlier <prefix>-job-<tag>.<rank>.prof.
//   - A killed writer left a .gomon-*.tmp file. Removes it, as the next run does; on a
//     network file system, once it is 10 minutes old.
//
// Without a keeper to note a rank's death, its end is a lower bound: the last change of its
// counter file that the file system noted, or the end of its last phase.
package recovery
