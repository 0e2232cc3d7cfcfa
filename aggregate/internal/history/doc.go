// Package history keeps runs in a bbolt database, and gives their profiles back as
// they were read.
//
// # Schema, version 1
//
// The file is a bbolt database. Every later monagg will read this version. Ids, offsets and
// checksums in keys and values are big-endian.
//
//   - Bucket gomon, key version, runs: The schema version and the number of entries, in
//     decimal.
//   - Bucket runs, key u64 id: The CRC-32 of the entry, then the entry as JSON.
//   - Bucket data, key u64 id, u64 offset: Up to 256 KiB of one gzip stream.
//
// For each profile the stream has a line LENGTH TIME LIVE "FILE", then LENGTH bytes of
// .prof text, gomon's or Open MPI's. TIME is when an Open MPI file last changed, and
// otherwise the year 1. LIVE is true if the rank was still running. FILE is quoted as in a
// record.
//
// A writer needs the file alone only to copy the compressed run. Memory is that of reading
// the files, and a few copies of that run.
package history
