/* Has its own defaults for AddressSanitizer, and reads past a block on the heap. */
#include <stdlib.h>

const char *__asan_default_options(void) { return "exitcode=42:symbolize=0"; }

int main(int argc, char **argv) {
    volatile char *block = calloc(argc, 1);
    return (void)argv, block[argc];
}
