/* Lists the MPI_T performance variables, each with the class by which programs look it up. */
#include <mpi.h>
#include <stdio.h>

#define CLASS(name) [MPI_T_PVAR_CLASS_##name - MPI_T_PVAR_CLASS_STATE] = #name
static const char *classes[] = {CLASS(STATE),         CLASS(LEVEL),        CLASS(SIZE),    CLASS(PERCENTAGE),
                                CLASS(HIGHWATERMARK), CLASS(LOWWATERMARK), CLASS(COUNTER), CLASS(AGGREGATE),
                                CLASS(TIMER),         CLASS(GENERIC)};

int main(void) {
    int provided, count;
    MPI_Init(NULL, NULL);
    if (MPI_T_init_thread(MPI_THREAD_SINGLE, &provided) || MPI_T_pvar_get_num(&count))
        return 1;
    for (int i = 0; i < count; i++) {
        char name[256];
        int length = sizeof name, class;
        if (MPI_T_pvar_get_info(i, name, &length, NULL, &class, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL))
            return 1;
        printf("%s %s\n", name, classes[class - MPI_T_PVAR_CLASS_STATE]);
    }
    MPI_T_finalize();
    return MPI_Finalize();
}
