static inline __attribute__((always_inline)) void MPI_Wrapped(const char *function, int line) { here(function, line, "-", 0); }
