/* Sends 10 messages of 100 doubles to rank 3, on the mock MPI of the overhead benchmark. */
int MPI_Init(int *, char ***), MPI_Finalize(void), MPI_Send(const void *, int, int, int, int, int);

enum { WORLD = 0x44000000, DOUBLE = 0x4c00080b };

int main(void) {
    static const double data[100];
    MPI_Init(0, 0);
    for (int i = 0; i < 10; i++)
        MPI_Send(data, 100, DOUBLE, 3, 0, WORLD);
    return MPI_Finalize();
}
