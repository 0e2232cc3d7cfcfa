// Package counters turns a counter file into a profile.
//
// A rank counts in a mapped file, which outlives it if it is killed and can be read
// while it runs. [ReadFile] gives a [File]: the [prof.Profile] so far, and whether
// the rank still lives. [Decode] does the same for bytes in memory, such as the
// snapshot of a phase. Both check all that they use, and skip the records of later
// releases.
//
// monitor/internal/store/layout.h is the writing side.
//
// # The counter file
//
// A rank's live counters are a mapped file, <name>.<rank>.<pid>-<time>.counters. A snapshot
// of a phase has the same layout, and is stored as <prefix>.<rank>.counters when there is
// no keeper. This comment specifies versions 1 to 3, which every later gomon will read.
// Version 2 adds time, and version 3 the cells of candidates.
//
// A file is empty until its first 8 bytes are set. While the rank lives it holds an
// exclusive flock on its file, so a reader that cannot get a shared lock knows that the job
// still runs; one that can also asks whether that process maps the file, as [IsLive] does.
// Records are only appended. To read a live file, read the header first: all
// that it counts as used is complete.
//
// Numbers are little-endian. Times are nanoseconds since 1970. Strings end with a NUL.
//
// # Header
//
//   - Offset 0, 8 bytes: GOMONCTR
//   - Offset 8, u32: version
//   - Offset 12, u32: the flags of docs/format.md, from bit 0: last, cut-short, paused,
//     lossy, folded, compact, numbered; and as bit 8, overflow
//   - Offset 16, u32: the kinds observed, from bit 0: p2p, rma, coll, internal
//   - Offset 20, 3 × i32: rank, world size, pid
//   - Offset 32, i64: start of the run
//   - Offset 40, u64: bytes in use, this header included
//   - Offset 48, i64: start of the run on the host's monotonic clock; 0 if time is not
//     measured, and in version 1
//   - Offset 56, u32: 1 once the rank has cancelled a request, or else 0
//   - Offset 60, u32: 1 if it was given MPI_THREAD_MULTIPLE, or else 0
//
// # Records
//
// Records follow from offset 64. Each starts with its type and its size, both u32; the size
// is a multiple of 64. Groups, communicators, objects and sites are each numbered from 1 in
// the order of the file.
//
//   - Type 1, padding
//   - Type 2, run. From offset 8: strings: job, host, command, library, gomon's version,
//     output prefix; Slurm's job, array task, step and restart count; launch
//   - Type 3, functions. From offset 8: strings: the names of the functions, numbered from
//     0
//   - Type 4, group. From offset 8: u32 count, then that many spans of 3 × i32: first world
//     rank, length, step. Foreign processes have first -1 and step 0.
//   - Type 5, communicator. From offset 8: u64 id (0 for a rank map of internal traffic),
//     u32 group, u32 remote group or 0, 128 bytes of name
//   - Type 6, cells. From offset 8: cells, from offset 32
//   - Type 7, phase, in snapshots only. From offset 8: 3 × i64: index, begin, end; strings:
//     prefix, name
//   - Type 8, 9, the open phase and its baselines, in live files only. From offset 8:
//     private to a rank and its keeper
//   - Type 10, object. From offset 8: strings: path and id, as in a profile
//   - Type 11, site. From offset 8: u32 function, u32 count, then that many frames,
//     innermost first. A frame is a u64: an object in the top 16 bits, or 0 for none, and
//     below it a return address there.
//   - Type 12, thread, in live files only. From offset 8: u32 number; u32 the site that it
//     is in, as in a cell, or 0 outside MPI; i64 the start of that call, or of its latest,
//     on the monotonic clock less the time stopped, and up to a tick early if the thread
//     samples; then what that call waits for
//   - Type 13, 14, requests, and a communicator's state, in live files only. From offset 8:
//     what the rank waits for, as monitor/internal/store/layout.h has it
//   - Type 15, timer. From offset 8: 2 × i64: ns for which the job was suspended; ns for
//     which a thread sampled and no tick came. Without this record the times are those of
//     the first timer: see [prof.Timing.Bias].
//   - Type 16, spool, in site mode only and right after the run. From offset 8: strings: the
//     spool, the executable, the job's limit in bytes; "only" if no output was asked for
//
// A reader skips a record whose type it does not know, so types can be added without a new
// version, as long as the numbers here keep their meaning. What it skips is in no profile
// made from the file: recover a job with a gomon as new as the one that it ran under. Type
// 0 is damage, and so is a header bit or a kind of cell that this comment does not list.
//
// # Cells
//
//   - Offset 0, 2 × u64: messages, bytes; a cell with no messages is unused, unless it is
//     of kind 10 and has a time
//   - Offset 16, u32: communicator
//   - Offset 20, i32: peer, as a rank in the communicator's group, or in its remote group
//     if it has one
//   - Offset 24, u32: function; from version 2, with the top bit set, the number of a site,
//     which names the function
//   - Offset 28, u16: kind: 1 p2p, 2 RMA out, 3 RMA in, 4 internal, 5 O2A, 6 A2O, 7 A2A, 8
//     A2A recorded by the receiver; 9 to 16 and 19 time; in live files, with no site, 17 receives
//     posted and 18 locks and unlocks
//   - Offset 30, u16: histogram bucket
//
// Cells with the same key, from different threads, add up. A collective cell with a
// negative peer counts calls: -2, the bytes went to each peer; -3, to each higher member;
// -4, they are the call's total, and other cells have each peer's share; -5, this rank was
// not the root.
//
// Past the limits of docs/counting.md, a message of any kind can be in two cells.
// One has function 0 and the peer, which is -1 for a foreign process. The other
// has the function and the peer -4. The communicator with the id 2 is the shared
// entry, whose group is the world. A thread or request that names it, or a number
// with bit 30 set, waits on a communicator that has no record.
//
// # Time
//
// A site record with one frame is a call site. With more it is a stack that leads to one,
// and has only cells of kind 12. These cells all name a site, and their two numbers are not
// messages and bytes. Those that need no communicator name the first.
//
//   - Kind 9 calls. First: calls that no cell of traffic counts. Second: their bytes.
//   - Kind 10 time. First: calls that were clocked. Second: ns of all calls. Peer:
//     the thread.
//   - Kind 11 variance. First: estimates that went into that time. Second: their
//     variance, in µs².
//   - Kind 12 stack. First: samples. Second: ns.
//   - Kind 13, 14, 15 wait: p2p, RMA, collective. First: calls that were measured. Second:
//     ns. Peer: a rank, or for 15, -2; -6 if unknown.
//   - Kind 16 one collective. First: its start, in ns after the run's. Second: ns. Peer:
//     its number on the communicator.
//   - Kind 19 candidate. First: any number but 0. Second: ns of the site's unknown p2p waits
//     that may have been for the peer: a rank; -2, a collective; -7, any sender; -6, unknown.
//
// In a live file, a call that a thread is still in is in no cell: a reader adds the time
// from its start. A snapshot's cells include it, and a snapshot has only the sites that
// they name. Its waits are booked when it returns.
package counters
