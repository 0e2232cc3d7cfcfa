/* Starts and ends, on the mock MPI. */
int MPI_Init(int *, char ***), MPI_Finalize(void);

int main(int argc, char **argv) { return MPI_Init(&argc, &argv) || MPI_Finalize(); }
