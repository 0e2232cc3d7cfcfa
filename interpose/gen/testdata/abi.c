/* Prints each field of the table named by TABLE that differs from mpi.h. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#include "../../internal/library/abi.c"

/* A field is cleared once compared, so that one left out shows at the end. */
static struct abi table;

#define NUMBER(field, name) compare(#field, #name, table.field, (intptr_t)(name)), table.field = 0
#define CONSTANT(field, name) compare(#field, #name, value_of(table.field), (intptr_t)(name)), memset(&table.field, 0, sizeof table.field)

static void compare(const char *field, const char *name, intptr_t got, intptr_t want) {
    if (got != want)
        printf("%s is %ld, but %s is %ld\n", field, got, name, want);
}

static intptr_t value_of(struct constant constant) {
    if (!constant.symbol)
        return constant.value;
    intptr_t *address = dlsym(RTLD_DEFAULT, constant.symbol);
    return address && constant.stored ? *address : (intptr_t)address;
}

int main(void) {
    memcpy(&table, &TABLE, sizeof table);
    compare("handle_size", "sizeof(MPI_Datatype)", table.handle_size, sizeof(MPI_Datatype));
    compare("handle_size", "sizeof(MPI_Group)", table.handle_size, sizeof(MPI_Group));
    compare("handle_size", "sizeof(MPI_Op)", table.handle_size, sizeof(MPI_Op));
    compare("handle_size", "sizeof(MPI_Request)", table.handle_size, sizeof(MPI_Request));
    compare("handle_size", "sizeof(MPI_Win)", table.handle_size, sizeof(MPI_Win));
    NUMBER(handle_size, sizeof(MPI_Comm));
    CONSTANT(comm_world, MPI_COMM_WORLD);
    CONSTANT(comm_null, MPI_COMM_NULL);
    CONSTANT(no_op, MPI_NO_OP);
    CONSTANT(unsigned_long, MPI_UNSIGNED_LONG);
    CONSTANT(char_type, MPI_CHAR);
    CONSTANT(all_handles, MPI_T_PVAR_ALL_HANDLES);
    CONSTANT(request_null, MPI_REQUEST_NULL);
    compare("status_ignore", "MPI_STATUSES_IGNORE", table.status_ignore, (intptr_t)MPI_STATUSES_IGNORE);
    NUMBER(status_ignore, MPI_STATUS_IGNORE);
    NUMBER(status_size, sizeof(MPI_Status));
    NUMBER(status_source, offsetof(MPI_Status, MPI_SOURCE));
    NUMBER(in_place, MPI_IN_PLACE);
    NUMBER(any_source, MPI_ANY_SOURCE);
    NUMBER(thread_multiple, MPI_THREAD_MULTIPLE);
    NUMBER(root, MPI_ROOT);
    NUMBER(undefined, MPI_UNDEFINED);
    NUMBER(cart, MPI_CART);
    NUMBER(graph, MPI_GRAPH);
    NUMBER(dist_graph, MPI_DIST_GRAPH);
    NUMBER(err_unsupported, MPI_ERR_UNSUPPORTED_OPERATION);
    NUMBER(tool.classes[PVAR_SIZE], MPI_T_PVAR_CLASS_SIZE);
    NUMBER(tool.classes[PVAR_COUNTER], MPI_T_PVAR_CLASS_COUNTER);
    NUMBER(tool.classes[PVAR_AGGREGATE], MPI_T_PVAR_CLASS_AGGREGATE);
    NUMBER(tool.classes[PVAR_GENERIC], MPI_T_PVAR_CLASS_GENERIC);
    NUMBER(tool.bind_nothing, MPI_T_BIND_NO_OBJECT);
    NUMBER(tool.bind_comm, MPI_T_BIND_MPI_COMM);
    NUMBER(tool.verbosity_user_basic, MPI_T_VERBOSITY_USER_BASIC);
    NUMBER(tool.err_memory, MPI_T_ERR_MEMORY);
    NUMBER(tool.err_invalid, MPI_T_ERR_INVALID);
    NUMBER(tool.err_invalid_index, MPI_T_ERR_INVALID_INDEX);
    NUMBER(tool.err_invalid_handle, MPI_T_ERR_INVALID_HANDLE);
    NUMBER(tool.err_invalid_session, MPI_T_ERR_INVALID_SESSION);
    NUMBER(tool.err_no_atomic, MPI_T_ERR_PVAR_NO_ATOMIC);

    for (size_t i = 0; i < sizeof table; i++)
        if (((const char *)&table)[i])
            return printf("the field at byte %zu is not compared: add it to " __FILE__ "\n", i) < 0;
    return 0;
}
