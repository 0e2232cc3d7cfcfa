/* MPI_Pcontrol, the standard's way for a program to steer a profiler. It takes
 * further arguments, so its wrappers are not generated. */
#include <stdarg.h>

#include "phase.h"
#include "route.h"
#include "self.h"
#include "tools.h"

enum { PAUSE, RESUME, END_PHASE, NAMED_PHASE = 0x676f6d6e /* as in gomon.h */ };

/* The variadic arguments are forwarded, since other tools use them. x86-64 passes five in registers after the level. */
enum { FORWARDED = 5 };

static int control(enum entry entry, const void *caller, int level, va_list more) {
    uintptr_t words[FORWARDED];
    for (int i = 0; i < FORWARDED; i++)
        words[i] = va_arg(more, uintptr_t);
    void *detour = route_detour(entry, FN_Pcontrol, caller);
    bool wanted = run_active && !detour && application_caller(entry, FN_Pcontrol, 0, caller);
    if (wanted && (level == PAUSE || level == RESUME))
        phase_pause(level == PAUSE);
    if (wanted && (level == END_PHASE || level == NAMED_PHASE))
        phase_next(level == NAMED_PHASE && words[0] ? (const char *)words[0] : "");

    int (*next)(int, ...) = detour ? detour : next_definitions[entry][FN_Pcontrol];
    if (!next || level == NAMED_PHASE)
        return 0;
    struct frame frame = frame_enter(FN_Pcontrol);
    int error = next(level, words[0], words[1], words[2], words[3], words[4]);
    frame_leave(frame);
    return error;
}

EXPORT int MPI_Pcontrol(int level, ...) {
    va_list more;
    va_start(more, level);
    int error = control(PUBLIC, CALLER, level, more);
    va_end(more);
    return error;
}

EXPORT int PMPI_Pcontrol(int level, ...) {
    va_list more;
    va_start(more, level);
    int error = control(PROFILING, CALLER, level, more);
    va_end(more);
    return error;
}
