#include "library.h"

#include <string.h>

#include "policy.h"
#include "symbols.h"
#include "warn.h"

struct library mpi;
atomic_bool library_known, library_started;
void *_Atomic next_definitions[2][FUNCTION_COUNT];
bool is_relayed[2][FUNCTION_COUNT];

static object library;
static const void *library_dynamic; /* its dynamic section, which tells it from a later object at the same address */
static bool learned;

/* Every MPI library defines this name and serial stubs do not, but a tool may define it too. */
#define PROFILING_NAME "PMPI_Comm_rank"

#define MPICH_MARK "MPIR_Dup_fn"
#define OPEN_MPI_MARK "ompi_mpi_comm_world"

bool is_library(object candidate) {
    if (candidate == object_shim() || !symbol_address(candidate, PROFILING_NAME))
        return false;
    if (symbol_address(candidate, MPICH_MARK) || symbol_address(candidate, OPEN_MPI_MARK) || symbol_address(candidate, "PMPI_Abi_get_version"))
        return true;
    /* The candidate is a tool if a later object in its scope has a definition for it to forward to. */
    SCOPE scope = scope_of(candidate);
    for (size_t i = scope.count; i-- > 0 && scope.objects[i] != candidate;)
        if (scope.objects[i] != object_shim() && symbol_address(scope.objects[i], PROFILING_NAME))
            return false;
    return true;
}

object library_for(object user) {
    SCOPE scope = scope_of(user);
    for (size_t i = 0; i < scope.count; i++)
        if (is_library(scope.objects[i]))
            return scope.objects[i];
    return NULL;
}

object library_current(void) { return library; }

bool library_is_gone(void) { return library && (!object_is_loaded(library) || library->l_ld != library_dynamic); }

const char *entry_name(enum entry entry, enum function function, char name[MAX_FUNCTION_NAME]) {
    strcpy(stpcpy(name, entry == PROFILING ? "P" : ""), function_names[function]);
    return name;
}

/* Searches the monitored library and its companions, such as Open MPI 6's libopen_mpi, but no other MPI library. */
static void *symbol_beside(struct scope scope, const char *name) {
    for (size_t i = 0; i < scope.count; i++) {
        object member = scope.objects[i];
        void *address = member == object_shim() ? NULL : symbol_address(member, name);
        if (address && (member == library || !is_library(member)))
            return address;
    }
    return NULL;
}

void library_choose(object chosen) {
    library_known = learned = false;
    library = chosen;
    library_dynamic = chosen ? chosen->l_ld : NULL;
    SCOPE global = scope_of(object_program());
    for (enum entry entry = PUBLIC; entry <= PROFILING; entry++) {
        for (enum function function = NO_FUNCTION + 1; function < FUNCTION_COUNT; function++) {
            const char *name = entry_name(entry, function, (char[MAX_FUNCTION_NAME]){0});
            void *own = library ? symbol_address(library, name) : NULL;
            object first = library ? scope_definer(scope_behind(global), name) : NULL;
            is_relayed[entry][function] = first && first != library && !is_library(first);
            next_definitions[entry][function] = is_relayed[entry][function] ? symbol_address(first, name) : own;
        }
    }
}

struct variable {
    const char *name;
    void *address;
};

/* The whole scope is searched, since a copy relocation may have moved the variable into the executable. */
static void find_variable(void *context, uint64_t unloads) {
    (void)unloads;
    struct variable *variable = context;
    SCOPE scope = scope_of(library);
    variable->address = symbol_beside(scope, variable->name);
}

void *library_variable(const char *name) {
    struct variable variable = {name, NULL};
    objects_hold(find_variable, &variable);
    return variable.address;
}

/* Tells the ABI by symbols, not by the version string: the standard ABI's library calls itself MPICH,
 * and a translation layer reports the library that it wraps. */
static const struct abi *identify(void) {
    int (*abi_version)(int *, int *) = symbol_address(library, "PMPI_Abi_get_version");
    int major = 0, minor = 0;
    if (abi_version && abi_version(&major, &minor) == 0 && major > 0)
        return major == 1 ? &abi_standard : NULL;
    if (strstr(file_name(library->l_name), "mpi_abi"))
        return NULL; /* a draft of the standard ABI, with other values */
    if (symbol_address(library, MPICH_MARK))
        return &abi_mpich;
    return library_variable(OPEN_MPI_MARK) ? &abi_open_mpi : NULL;
}

static bool resolve(struct constant *constant) {
    if (!constant->symbol)
        return true;
    uintptr_t *address = library_variable(constant->symbol);
    constant->value = address && constant->stored ? *address : (uintptr_t)address;
    return address;
}

/* Functions are looked up in the library itself, since a tool may define the same names. */
static bool fill_in(void) {
    if (!(mpi.family = identify()))
        return false;
    struct abi *abi = &mpi.abi;
    *abi = *mpi.family;
    mpi.mask = abi->handle_size == sizeof(int) ? UINT32_MAX : UINTPTR_MAX;
    bool whole = resolve(&abi->comm_world) && resolve(&abi->comm_null) &&
                 resolve(&abi->no_op) && resolve(&abi->unsigned_long) && resolve(&abi->char_type) &&
                 resolve(&abi->all_handles);
#define BIND(name, ...) whole = whole && (mpi.name = symbol_address(library, "PMPI_" #name));
    QUERIES(BIND)
#undef BIND
    mpi.Group_from_session_pset = symbol_address(library, "PMPI_Group_from_session_pset");
    resolve(&abi->request_null);
    mpi.Get_elements_x = symbol_address(library, "PMPI_Get_elements_x");
    mpi.Comm_test_threadcomm = symbol_address(library, "PMPIX_Comm_test_threadcomm");
    return whole;
}

void library_learn(void) {
    if (library && !learned)
        library_known = !user_opts_out() && fill_in(); /* calls to an unknown library pass through */
    learned = library;
}

void library_warn_unknown(void) {
    warn(CAUSE_UNKNOWN_LIBRARY, "this MPI library is not one that gomon knows; its calls pass through unmonitored");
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
