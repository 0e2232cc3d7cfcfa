/* Says which functions it finds by a weak reference, and which by dlsym. It calls none. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

#define PROBE(name)                                  \
    extern int name(void) __attribute__((weak));     \
    printf(#name "%s%s; ", name ? " weak" : "", dlsym(RTLD_DEFAULT, #name) ? " dlsym" : "")

int main(void) {
    PROBE(MPI_Init);
    PROBE(PMPI_Send);
    PROBE(MPI_Isendrecv);
    PROBE(MPI_Session_init);
    PROBE(MPI_Psend_init_c);
    PROBE(MPI_Send_c);
    PROBE(MPI_Comm_detach_buffer_c);
    PROBE(MPIX_Comm_agree);
    return 0;
}
