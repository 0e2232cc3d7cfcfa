/* Linked into a program, makes glibc's private data differ from what gomon expects, before any
 * library starts. It lowers the room for the program's list of scopes, which never grows. */
#include <link.h>
#include <stdint.h>

static void disguise(void) {
    enum { ROOM = 4 };
    uintptr_t *word = (uintptr_t *)_r_debug.r_map + ROOM;
    while (word[0] != ROOM || word[1] != (uintptr_t)(word - ROOM))
        word++;
    --*word;
}

static void (*first)(void) __attribute__((section(".preinit_array"), used)) = disguise;
