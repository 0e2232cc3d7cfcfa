#include "frame.h"

THREAD_LOCAL enum function current_function;
THREAD_LOCAL bool send_is_pending, errhandler_has_run;

int frame_fail(int error) {
    send_is_pending = false;
    return error;
}
