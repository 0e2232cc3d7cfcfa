#include "library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "lock.h"
#include "objects.h"
#include "symbols.h"
#include "warn.h"

struct library mpi;
atomic_bool library_known;
void *_Atomic next_definitions[2][FUNCTION_COUNT];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool attached;
static void *scope; /* a dlopen handle in which the library's symbols are found */

static void *own_symbol(const char *name) {
    void *symbol = lookup(scope, name);
    return in_same_object(symbol, mpi.base) ? symbol : NULL;
}

/* The executable may hold a copy of the variable, and then that is the one in use. */
void *library_variable(const char *name) {
    void *global = lookup(RTLD_DEFAULT, name);
    return global ? global : lookup(scope, name);
}

/* By symbols, not by name: the standard ABI's library calls itself MPICH, and a
 * translation layer goes by the name of what it wraps. */
static const struct abi *identify(void) {
    int (*abi_version)(int *, int *) = own_symbol("PMPI_Abi_get_version");
    int major = 0, minor = 0;
    if (abi_version && abi_version(&major, &minor) == 0 && major > 0)
        return major == 1 ? &abi_standard : NULL;
    Dl_info info;
    if (dladdr(mpi.base, &info) && strstr(file_name(info.dli_fname), "mpi_abi"))
        return NULL; /* a draft of the standard ABI, with other values */
    if (own_symbol("ompi_mpi_comm_world"))
        return &abi_open_mpi;
    return own_symbol("MPIR_Dup_fn") ? &abi_mpich : NULL;
}

static bool resolve(struct constant *constant) {
    if (!constant->symbol)
        return true;
    uintptr_t *address = library_variable(constant->symbol);
    constant->value = address && constant->stored ? *address : (uintptr_t)address;
    return address;
}

static bool learn_library(void) {
    mpi.base = base_of(lookup(scope, REAL_MPI));
    if (!(mpi.family = identify()))
        return false;
    struct abi *abi = &mpi.abi;
    *abi = *mpi.family;
    mpi.mask = abi->handle_size == sizeof(int) ? UINT32_MAX : UINTPTR_MAX;
    bool whole = resolve(&abi->comm_world) && resolve(&abi->comm_null) &&
                 resolve(&abi->no_op) && resolve(&abi->unsigned_long) && resolve(&abi->char_type) &&
                 resolve(&abi->all_handles);
#define BIND(name, ...) whole = whole && (mpi.name = lookup(scope, "PMPI_" #name));
    QUERIES(BIND)
#undef BIND
    mpi.Group_from_session_pset = lookup(scope, "PMPI_Group_from_session_pset");
    mpi.Comm_test_threadcomm = lookup(scope, "PMPIX_Comm_test_threadcomm");
    return whole;
}

/* Serial stubs have no PMPI_ names, and a real library may yet be loaded beside
 * one, so the search is not given up. */
static void attach(void) {
    void *found = find_scope(REAL_MPI);
    lock_take(&lock);
    if (found && !attached) {
        scope = found;
        library_known = learn_library();
        attached = true;
    }
    lock_release(&lock);
}

enum { MAX_NAME = 64 };

static const char *name_of(enum entry entry, enum function function, char name[MAX_NAME]) {
    snprintf(name, MAX_NAME, "%s%s", entry == PROFILING ? "P" : "", function_names[function]);
    return name;
}

void *definition_in(void *where, enum entry entry, enum function function) {
    return lookup(where, name_of(entry, function, (char[MAX_NAME]){0}));
}

void *library_find_next(enum entry entry, enum function function) {
    static atomic_bool lacking[2][FUNCTION_COUNT];
    if (lacking[entry][function])
        return NULL;
    if (!attached)
        attach();
    void *next = definition_in(RTLD_NEXT, entry, function);
    if (!next && !attached) {
        void *stub = find_scope(name_of(entry, function, (char[MAX_NAME]){0}));
        if (stub) {
            next = definition_in(stub, entry, function);
            dlclose(stub);
        }
        return next;
    }
    if (!next)
        next = definition_in(scope, entry, function);
    lacking[entry][function] = !next;
    return next_definitions[entry][function] = next;
}

int library_lacks(enum function function, handle comm) {
    warn(CAUSE_MISSING_FUNCTION, "the program called %s, which its MPI library lacks or cannot do at this size",
         function_names[function]);
    if (!library_known)
        return abi_standard.err_unsupported;
    if (comm)
        mpi.Comm_call_errhandler(comm, mpi.abi.err_unsupported);
    return mpi.abi.err_unsupported;
}
