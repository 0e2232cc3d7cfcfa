/* AddressSanitizer refuses to start behind a preloaded library, which might take malloc
 * or another function that it watches. gomon defines none of them. */
#include "base.h"

/* The sanitizer calls this before it is initialized. ASAN_OPTIONS overrides the answer. */
EXPORT __attribute__((no_sanitize_address)) const char *__asan_default_options(void) { return "verify_asan_link_order=0"; }
