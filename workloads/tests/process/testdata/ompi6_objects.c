/* The predefined objects of ompi6.c, which Open MPI 6 keeps in libopen_mpi.so. A datatype starts with its size. */
long ompi_mpi_comm_world[64], ompi_mpi_comm_null[64], ompi_mpi_op_no_op[64];
long ompi_mpi_char[64] = {1}, ompi_mpi_unsigned_long[64] = {8};
