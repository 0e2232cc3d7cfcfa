#include "abi.h"

const struct abi abi_open_mpi = {
    .handle_size = sizeof(void *),
    .comm_world = {.symbol = "ompi_mpi_comm_world"},
    .comm_null = {.symbol = "ompi_mpi_comm_null"},
    .no_op = {.symbol = "ompi_mpi_op_no_op"},
    .unsigned_long = {.symbol = "ompi_mpi_unsigned_long"},
    .char_type = {.symbol = "ompi_mpi_char"},
    .all_handles = {.value = UINTPTR_MAX},
    .request_null = {.symbol = "ompi_request_null"},
    .status_ignore = 0, .status_size = 24, .status_source = 0,
    .in_place = 1,
    .root = -4, .undefined = -32766, .any_source = -1, .thread_multiple = 3,
    .cart = 1, .graph = 2, .dist_graph = 3,
    .err_unsupported = 52,
    .tool = {
        .classes = {2, 6, 7, 9}, .bind_nothing = 0, .bind_comm = 1, .verbosity_user_basic = 0,
        .err_memory = 54, .err_invalid = 72, .err_invalid_index = 57,
        .err_invalid_handle = 59, .err_invalid_session = 62, .err_no_atomic = 67,
    },
};

/* Also Intel MPI, MVAPICH and Cray MPICH. */
const struct abi abi_mpich = {
    .handle_size = sizeof(int),
    .comm_world = {.value = 0x44000000},
    .comm_null = {.value = 0x04000000},
    .no_op = {.value = 0x5800000e},
    .unsigned_long = {.value = 0x4c000808},
    .char_type = {.value = 0x4c000101},
    .all_handles = {.symbol = "MPI_T_PVAR_ALL_HANDLES", .stored = true},
    .request_null = {.value = 0x2c000000},
    .status_ignore = 1, .status_size = 20, .status_source = 8,
    .in_place = -1,
    .root = -3, .undefined = -32766, .any_source = -2, .thread_multiple = 3,
    .cart = 2, .graph = 1, .dist_graph = 3,
    .err_unsupported = 44,
    .tool = {
        .classes = {242, 246, 247, 249}, .bind_nothing = 9700, .bind_comm = 9701, .verbosity_user_basic = 221,
        .err_memory = 59, .err_invalid = 74, .err_invalid_index = 62,
        .err_invalid_handle = 64, .err_invalid_session = 67, .err_no_atomic = 72,
    },
};

/* Version 1 of the ABI in the MPI-5 standard. */
const struct abi abi_standard = {
    .handle_size = sizeof(void *),
    .comm_world = {.value = 0x101},
    .comm_null = {.value = 0x100},
    .no_op = {.value = 0x3d},
    .unsigned_long = {.value = 0x20e},
    .char_type = {.value = 0x243},
    .all_handles = {.value = 1},
    .request_null = {.value = 0x180},
    .status_ignore = 0, .status_size = 32, .status_source = 0,
    .in_place = 1,
    .root = -4, .undefined = -32766, .any_source = -1, .thread_multiple = 4096,
    .cart = 211, .graph = 212, .dist_graph = 213,
    .err_unsupported = 55,
    .tool = {
        .classes = {3, 7, 8, 10}, .bind_nothing = 1, .bind_comm = 2, .verbosity_user_basic = 9,
        .err_memory = 1005, .err_invalid = 1006, .err_invalid_index = 1007,
        .err_invalid_handle = 1010, .err_invalid_session = 1009, .err_no_atomic = 1018,
    },
};
