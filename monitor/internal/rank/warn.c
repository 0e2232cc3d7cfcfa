#undef _FORTIFY_SOURCE /* this runs under musl too, which lacks the checked forms of printf */

#include "warn.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "policy.h"
#include "self.h"

/* One write, so that the lines of several ranks do not mix. */
static void say(bool with_rank, const char *format, va_list arguments) {
    char line[2048] = "gomon: ";
    if (with_rank)
        snprintf(line, sizeof line, "gomon: rank %d: ", self.rank);
    size_t length = strlen(line);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    for (; line[length]; length++)
        if ((unsigned char)line[length] < ' ')
            line[length] = '?';
    line[length++] = '\n';
    write_all(STDERR_FILENO, line, length);
}

void warn(enum cause cause, const char *format, ...) {
    static atomic_bool said[CAUSE_COUNT];
    bool is_of_asked_file = cause == CAUSE_UNWRITABLE || cause == CAUSE_SHARED_PREFIX; /* a file that the program asked for, as through MPI_T */
    if (user_opts_out() || (user_is_unaware() && !is_of_asked_file) || atomic_exchange(&said[cause], true))
        return;
    va_list arguments;
    va_start(arguments, format);
    say(self.size > 0, format, arguments);
    va_end(arguments);
}

void warn_for_job(const char *format, ...) {
    if (self.rank != 0 || user_opts_out() || user_is_unaware())
        return;
    va_list arguments;
    va_start(arguments, format);
    say(false, format, arguments);
    va_end(arguments);
}
