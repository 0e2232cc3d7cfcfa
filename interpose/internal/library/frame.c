#include "frame.h"

THREAD_LOCAL enum function current_function;
