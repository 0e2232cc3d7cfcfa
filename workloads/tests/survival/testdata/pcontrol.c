/* What the mock MPI lacks. */
int MPI_Pcontrol(int level, ...) { return (void)level, 0; }
