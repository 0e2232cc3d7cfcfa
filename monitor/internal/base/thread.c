#include "thread.h"

#include <link.h>

#include "shield.h"

enum { STACK_SIZE = 256 << 10 };

static int add_thread_data(struct dl_phdr_info *object, size_t size, void *total) {
    for (const Elf64_Phdr *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if (segment->p_type == PT_TLS)
            *(size_t *)total += segment->p_memsz + segment->p_align;
    return (void)size, 0;
}

bool thread_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    SHIELDED; /* the thread inherits the mask */
    /* glibc takes the program's thread-local data out of the stack. */
    size_t stack_size = STACK_SIZE;
    dl_iterate_phdr(add_thread_data, &stack_size);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size);
    int error = pthread_create(thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    return !error;
}
