#include "requests.h"

#include "handlers_gen.h"

struct request_note request_notes[1 << REQUEST_BITS];
atomic_bool requests_need_status;

void after_request_generalized(void *request) { request_note(request, 0, 0, 0); }
