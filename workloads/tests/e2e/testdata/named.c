#include <gomon.h>

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    gomon_phase("solve");
    return MPI_Finalize();
}
