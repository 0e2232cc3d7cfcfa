// Package library identifies the MPI library, classifies the callers of MPI, and decides where each call goes next.
//
// # Routing
//
// A process can hold a serial stub beside a real MPI, two real MPIs, and other PMPI tools. The dynamic loader
// decides where each object's calls go, and gomon must not change that. A wrapper cannot route by its return
// address, which after a tail call names the wrong object. So the wrappers forward to one library, the monitored
// one, and gomon rebinds each object's slots (its GOT entries and other pointers to MPI functions) at load time.
// A tool is "ahead of" or "behind" gomon by its position in the global symbol search order.
//
//   - Noticing a load (loads.c). gomon defines __gmon_start__, which every object's start-up code calls before
//     its constructors. Another definition, such as gprof's, is hidden and called afterwards. An object without
//     that code is rebound at the next load or at its first call. A second copy of gomon hides all its symbols.
//   - Pass-through (passthrough.h). Under GOMON_DISABLE=1, under musl, or if glibc's private data fails its checks,
//     gomon hides its MPI symbols, restores the slots that the loader has bound to them, and ignores later loads.
//   - Finding the loader's choice (loader/scope.h). gomon reads the object's search list from glibc. It calls no
//     dlsym or dladdr, so it never waits for a constructor or clears a dlerror. Its one dlopen keeps a global
//     library loaded until exit, for a module that uses the library without being linked with it.
//   - Exporting (exports.h). A wrapper is visible only if the monitored library is global and has the function,
//     or if a tool must find it. Once a local (RTLD_LOCAL) library is started, its own MPI_ symbols are pointed
//     at the wrappers instead.
//   - Rebinding (rebind.h). A slot that the loader binds correctly is left alone, as all are in a program that is
//     linked with one MPI. While no library is loaded, only slots that hold a wrapper are changed. Otherwise a
//     slot that would have reached the monitored library gets the wrapper, even under RTLD_DEEPBIND. Any other
//     slot gets its own target, so a stub's calls cost nothing. A weak reference to a missing function gets null.
//     A lazily bound slot whose target can still change gets a thunk, which binds it at the first call.
//   - Two libraries. The first to be loaded is monitored. If another is initialized before it, the wrappers
//     switch to that one, unless the program may have copied a wrapper's address.
//   - Other tools (tools.h). A thunk or a wrapper notes the application's call before a tool gets it. The call is
//     counted when the tool passes it on with the same function and buffer. So the profile has the communicator
//     that the library gets, and none of the tool's own calls.
//
// # Limits of routing
//
// docs/compatibility.md has those that users are likely to meet.
//
//   - The program calls the functions of a tool ahead of gomon through dlsym. The calls are not counted, and no
//     warning says so. Put gomon first in LD_PRELOAD.
//   - A RTLD_DEEPBIND module skips a tool behind gomon. Its calls of the functions that the tool wraps are not
//     counted, with a warning.
//   - A tool ahead of gomon turns a call into another function, or gives it another buffer. The call is not
//     counted, with a warning and the lossy flag. Put gomon first.
//   - A tool behind gomon replaces MPI_COMM_WORLD and finds the library's functions by RTLD_NEXT. Calls through
//     that tool are not counted, with a warning and the lossy flag. Put the tool first. gomon notices when
//     MPI_Comm_rank or MPI_Comm_size gives another answer than the library's.
//   - A module that uses a stub is linked with -nostartfiles, and loaded before a local MPI starts. Until the next
//     load its calls are routed by their return address, with a warning, so a tail call can reach the real library.
//
// MPICH's MPIX_Stream_send, MPIX_Stream_isend and MPIX_*_enqueue, and Intel's MPIX_Put_notify and MPIX_Get_notify,
// are not wrapped: they are experimental, and a wrapper with an outdated parameter list would corrupt the call.
// The ranks of MPIX_Threadcomm_* are threads, which have no place in a matrix of processes.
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
