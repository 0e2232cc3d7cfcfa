/* Three ranks use MPI-IO in every way that has the library communicate. The
 * program's own traffic is one message, and one broadcast during the I/O. */
#include "known.h"

enum { COUNT = 64 };

static void run(void) {
    share_cores(false); /* its signal would interrupt waits for file locks */
    MPI_File file;
    MPI_Info info;
    MPI_Request request;
    MPI_Datatype interleaved;
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_Info_create(&info);
    MPI_Info_set(info, "romio_cb_write", "enable");
    MPI_Info_set(info, "romio_cb_read", "enable");
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, info, &file);
    MPI_Info_free(&info);
    MPI_File_set_size(file, 0);
    MPI_File_preallocate(file, 4096);

    MPI_File_write_shared(file, out, COUNT, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iwrite_shared(file, out, COUNT, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_write_ordered(file, out, COUNT, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_seek_shared(file, 0, MPI_SEEK_SET);
    MPI_File_read_ordered(file, in, COUNT, MPI_INT, MPI_STATUS_IGNORE);

    MPI_Type_vector(COUNT, 1, 3, MPI_INT, &interleaved);
    MPI_Type_commit(&interleaved);
    MPI_File_set_view(file, rank * sizeof(int), MPI_INT, interleaved, "native", MPI_INFO_NULL);
    MPI_Type_free(&interleaved);
    MPI_File_write_all(file, out, COUNT, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_write_all_begin(file, out, COUNT, MPI_INT);
    MPI_File_write_all_end(file, out, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_File_read_at_all(file, 0, in, COUNT, MPI_INT, MPI_STATUS_IGNORE);

    /* The library moves these along from inside the program's own calls. */
    char word[8] = "";
    bool nonblocking = !getenv("BLOCKING_ONLY");
    if (nonblocking)
        MPI_File_iwrite_at_all(file, 0, out, COUNT, MPI_INT, &request);
    MPI_Bcast(word, sizeof word, MPI_CHAR, 2, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (nonblocking)
        MPI_File_iread_at_all(file, 0, in, COUNT, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    MPI_File_set_atomicity(file, true);
    MPI_File_close(&file);
    pass(3, MPI_INT, 0, 1, MPI_COMM_WORLD);
}
