typedef int MPI_Comm;
enum { MPI_INT, MPI_SUM, MPI_COMM_WORLD };
int MPI_Init(int *count, char ***words);
int MPI_Finalize(void);
int MPI_Allreduce(const void *from, void *to, int count, int type, int operation, MPI_Comm comm);
int MPI_Pcontrol(int level, ...);
