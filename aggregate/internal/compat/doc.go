// Package compat makes the files that users of Open MPI's monitor get from its two
// scripts, aggregate_profile and profile2mat.
//
// # monagg merge
//
// monagg merge PREFIX... does the job of Open MPI's aggregate_profile. It joins the files
// PREFIX_N.<rank>.prof into PREFIX_N.prof, line for line, and keeps them. It unpacks those
// that are compressed. It differs from the script in these ways:
//
//   - It also joins PREFIX.<rank>.prof into PREFIX.prof. A folder stands for every prefix
//     in it. A job file NAME.job is joined into the folder NAME.
//   - It keeps phase 0, keeps phase 10 out of phase 1, and puts rank 2 before rank 10.
//   - It takes in no other file, so a second run gives the same result.
//   - It checks all files first. If one is damaged, or a merged file would hold several
//     runs, it writes nothing. --run chooses one run. Missing ranks get a warning.
//
// A merged file reads like its parts, and counts once where both are given. Merge again
// after a new run, or remove it: monagg reports an outdated one as another run or, for Open
// MPI's files, as a conflict.
//
// # monagg profile2mat
//
// monagg profile2mat X.prof writes the files of the profile2mat of Open MPI 4.1, byte for
// byte: X_{size,msg,avg}_{all,external,internal,osc,coll}.mat. It holds the file's rows and
// one line of a matrix in memory. The script's conventions stay, so prefer monagg matrix
// --format mat for new work:
//
//   - A cell is the mean of the two directions, rounded half to even.
//   - all adds E, I, S, R and C, so it counts collectives twice.
//   - A matrix ends at the highest rank on its own lines. One without lines is not written,
//     and without E lines only all is.
//   - If the path already contains _size or _msg, the msg and avg names change there
//     instead.
//
// Where the script would do harm, monagg differs:
//
//   - The name does not end in .prof: the script overwrites the input; monagg appends
//     _size_all.mat and so on, with a note.
//   - A folder's name has _size or _msg, and the changed folder does not exist: the script
//     loses files; monagg writes them beside the input, with a note.
//   - The file is compact: the script misses the collectives; monagg takes them from the
//     records, with a note.
//   - gomon's lines follow a launcher's tag: the script misses them; monagg reads them.
//   - The file has gomon's phases and whole run: the script adds them; monagg adds them,
//     with a warning.
//   - The file is truncated or damaged: the script uses what it can; monagg stops.
package compat
