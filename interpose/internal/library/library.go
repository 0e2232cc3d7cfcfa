// Package library knows which MPI this is, who is calling it, and where a call
// goes next.
//
// # Routing
//
// A process can hold a serial stub beside a real MPI, two real ones, and other tools. The
// loader decides where each object's calls go, and gomon must not change that. A return
// address cannot tell whose call it is, since it lies after a tail call. So the wrappers
// lead to one library, and each object's bindings are mended when it is loaded.
//
//   - Hearing of a load. gomon defines __gmon_start__, which every object's start-up code
//     calls before its constructors. A definition that would be found first (gprof's) is
//     hidden, and called afterwards. An object loaded without that code is mended at the
//     next load or at its first call. A second copy of gomon hides all its names.
//   - Stepping aside. Under GOMON_DISABLE=1, under musl, or if glibc's private data fails
//     its checks, gomon hides its names, gives back the slots that the loader has already
//     bound to them, and ignores later loads.
//   - Finding the loader's choice. scope.c reads the object's own search list from glibc.
//     No dlsym or dladdr is called, so gomon never waits for a constructor or clears a
//     dlerror. Its one dlopen keeps a global library loaded, until exit, for a module that
//     uses it without being linked with it.
//   - Offering. gomon's symbols are visible only while the library is global, and only for
//     the functions that it has. Once a local library is started, its own MPI_ symbols
//     stand for the wrappers instead.
//   - Mending. A slot is left alone where the loader binds it rightly, as it does all in a
//     program that is linked with one MPI. With no library, only slots that hold a wrapper
//     are set. Otherwise a slot that would have reached the monitored library gets the
//     wrapper, even under RTLD_DEEPBIND. Any other gets its own target, so a stub's calls
//     cost nothing. A weak reference to a function that does not exist gets null. A slot
//     that is bound lazily gets a thunk, which decides at the first call.
//   - Two libraries. The wrappers go to the first that is loaded, and move to another if
//     that is started first, unless the program can have copied a wrapper's address.
//   - Tools. The application's call is announced before a tool gets it, by a thunk or by
//     the wrapper. It is counted where it comes out again with the same function and
//     buffer, so with the communicator that the library gets, and without the tool's own
//     calls.
//
// # Limits of routing
//
// docs/compatibility.md has those that users are likely to meet.
//
//   - With a tool ahead of gomon, the program calls that tool's functions through dlsym.
//     They are not counted, and nothing says so. Put gomon first.
//   - A RTLD_DEEPBIND module goes around a tool behind gomon. Its calls of that tool's
//     functions are not counted, with a warning.
//   - A tool ahead of gomon turns a call into another function, or gives it another buffer.
//     The call is not counted, with a warning and the lossy flag. Put gomon first in
//     LD_PRELOAD.
//   - A tool behind gomon replaces MPI_COMM_WORLD and finds the library's functions by
//     RTLD_NEXT. Its calls are not counted, with a warning and the lossy flag. Put that
//     tool first. gomon notices when MPI_Comm_rank or MPI_Comm_size gives another answer
//     than the library's.
//   - A module on a stub is linked with -nostartfiles, and loaded before a local MPI
//     starts. Until the next load its calls are told by their return address, with a
//     warning, so a tail call can reach the real library.
//
// MPICH's MPIX_Stream_send, MPIX_Stream_isend and MPIX_*_enqueue, and Intel's
// MPIX_Put_notify and MPIX_Get_notify, are not wrapped: they are experimental, and a
// wrapper with an outdated parameter list would corrupt the call. The ranks of
// MPIX_Threadcomm_* are threads, which have no place in a matrix of processes.
package library

/*
#cgo CFLAGS: -std=gnu11 -D_GNU_SOURCE -fvisibility=hidden -Wall -Wextra -Werror=implicit-function-declaration
#cgo CFLAGS: -I${SRCDIR}/../../../monitor/internal/base -I${SRCDIR}/../../../monitor/internal/rank -I${SRCDIR}/../../../monitor/internal/store -I${SRCDIR}/../../../monitor/internal/comms
#cgo CFLAGS: -I${SRCDIR}/../../../monitor/internal/snapshot -I${SRCDIR}/../../../monitor/internal/output -I${SRCDIR}/../../../monitor
#cgo CFLAGS: -I${SRCDIR}/../loader
#cgo LDFLAGS: -ldl
*/
import "C"

import _ "gomon/interpose/internal/loader" // the layer below
