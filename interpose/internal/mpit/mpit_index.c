#include "mpit_index.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "handlers_gen.h"
#include "library.h"

/* gomon's variables follow those that the library had when first asked. A
 * library can add more, in MPI_Init above all; those follow gomon's, so that
 * no index ever changes. */
enum { UNPLACED = INT_MAX - PVAR_COUNT };
static atomic_int first_own = UNPLACED;

/* Returns the library's error if the tool interface is not initialized. */
static int place_own(int *library_count) {
    int error = mpi.T_pvar_get_num(library_count);
    if (!error)
        atomic_compare_exchange_strong(&first_own, &(int){UNPLACED}, *library_count);
    return error;
}

void mpit_forget_indices(void) { first_own = UNPLACED; }

static int public_index(int library_index) { return library_index < first_own ? library_index : library_index + PVAR_COUNT; }

static int class_of(const struct pvar *pvar) { return mpi.abi.tool.classes[pvar->class]; }

/* Returns gomon's variable with the name of the library's variable at this index, or NULL. Open MPI may list
 * its own monitor's variables, and a tool that walks the list finds those first. */
static const struct pvar *namesake_of(int library_index) {
    int index;
    for (const struct pvar *pvar = pvars; pvar < pvars + PVAR_COUNT; pvar++)
        if (mpi.T_pvar_get_index(pvar->name, class_of(pvar), &index) == 0 && index == library_index)
            return pvar;
    return NULL;
}

int mpit_resolve(int *index, const struct pvar **pvar) {
    int library_count, error = place_own(&library_count);
    if (error)
        return error;
    if (*index >= first_own && *index < first_own + PVAR_COUNT) {
        *pvar = &pvars[*index - first_own];
        return 0;
    }
    if (*index >= first_own)
        *index -= PVAR_COUNT;
    *pvar = namesake_of(*index);
    return *index < 0 || *index >= library_count ? mpi.abi.tool.err_invalid_index : 0;
}

int around_T_pvar_get_num(T_pvar_get_num_fn *next, void *result) {
    int error = next(result), *count = result;
    if (!error && !place_own(&(int){0}))
        *count = (*count > first_own ? *count : first_own) + PVAR_COUNT;
    return error;
}

int around_T_pvar_get_index(T_pvar_get_index_fn *next, void *name, int class, void *result) {
    int *index = result;
    if (place_own(&(int){0}) || !name || !index)
        return next(name, class, result);
    for (int i = 0; i < PVAR_COUNT; i++) {
        if (!strcmp(name, pvars[i].name) && class == class_of(&pvars[i])) {
            *index = first_own + i;
            return 0;
        }
    }
    int error = next(name, class, result);
    if (!error)
        *index = public_index(*index);
    return error;
}

/* The library fills as many indices as it has; the rest of the array is the caller's. */
int around_T_category_get_pvars(T_category_get_pvars_fn *next, int index, int n, void *indices) {
    int error = next(index, n, indices), filled = 0;
    if (error || place_own(&(int){0}) || mpi.T_category_get_info(index, NULL, &(int){0}, NULL, &(int){0}, &(int){0}, &filled, &(int){0}))
        return error;
    for (int *at = indices, i = 0; i < n && i < filled; i++)
        at[i] = public_index(at[i]);
    return error;
}

/* The standard's convention for returning a string. */
static void give_text(const char *text, char *buffer, int *length) {
    if (!length)
        return;
    if (buffer && *length > 0) {
        snprintf(buffer, *length, "%s", text);
        text = buffer;
    }
    *length = strlen(text) + 1;
}

static void give(int value, int *result) {
    if (result)
        *result = value;
}

int around_T_pvar_get_info(T_pvar_get_info_fn *next, int index, void *name, void *name_length, void *verbosity,
                           void *class, void *datatype, void *enumtype, void *text, void *text_length, void *bind,
                           void *readonly, void *continuous, void *atomic) {
    const struct pvar *pvar;
    int error = mpit_resolve(&index, &pvar);
    if (error)
        return error;
    if (!pvar)
        return next(index, name, name_length, verbosity, class, datatype, enumtype, text, text_length, bind, readonly,
                    continuous, atomic);
    bool is_flush = pvar->class == PVAR_GENERIC;
    give_text(pvar->name, name, name_length);
    give_text(pvar->description, text, text_length);
    give(mpi.abi.tool.verbosity_user_basic, verbosity);
    give(class_of(pvar), class);
    give(is_flush ? mpi.abi.tool.bind_nothing : mpi.abi.tool.bind_comm, bind);
    give(false, readonly);
    give(false, continuous);
    give(!is_flush, atomic);
    if (datatype)
        memcpy(datatype, is_flush ? &mpi.abi.char_type.value : &mpi.abi.unsigned_long.value, mpi.abi.handle_size);
    if (enumtype)
        *(void **)enumtype = NULL;
    return 0;
}
