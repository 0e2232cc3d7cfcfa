/* A serial stub of MPI. */
int MPI_Allreduce(const long *own, long *total, int count, int type, int op, int comm) {
    (void)count, (void)type, (void)op, (void)comm;
    return *total = *own, 0;
}
