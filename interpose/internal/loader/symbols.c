#include "symbols.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "objects.h"

const void *base_of(const void *address) {
    Dl_info info;
    return address && dladdr(address, &info) ? info.dli_fbase : NULL;
}

bool is_in_shim(const void *address) { return in_same_object(address, is_in_shim); }

void *lookup(void *scope, const char *name) {
    void *symbol = dlsym(scope, name);
    if (!symbol)
        dlerror();
    return symbol;
}

static void *open_loaded(const char *path) {
    void *scope = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (!scope)
        dlerror();
    return scope;
}

void *open_scope(const void *address) {
    Dl_info info;
    struct link_map *object;
    bool is_shared = dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP) && *object->l_name;
    return is_shared ? open_loaded(object->l_name) : NULL;
}

struct objects {
    char **paths;
    size_t count;
};

static int list_object(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    struct objects *objects = context;
    char **paths = realloc(objects->paths, (objects->count + 1) * sizeof *paths);
    if (paths) {
        objects->paths = paths;
        objects->count += *object->dlpi_name && (paths[objects->count] = strdup(object->dlpi_name));
    }
    return 0;
}

/* Opens the first shared object, in the order of loading, whose definition of the name is wanted. */
static void *find_object(const char *name, bool (*wanted)(const char *path, const void *definition)) {
    struct objects objects = {0};
    dl_iterate_phdr(list_object, &objects);
    void *found = NULL;
    for (size_t i = 0; i < objects.count; i++) {
        void *object = found ? NULL : open_loaded(objects.paths[i]);
        void *definition = object ? lookup(object, name) : NULL;
        if (definition && wanted(objects.paths[i], definition))
            found = object;
        else if (object)
            dlclose(object);
        free(objects.paths[i]);
    }
    free(objects.paths);
    return found;
}

static bool is_outside_shim(const char *path, const void *definition) { return (void)path, !is_in_shim(definition); }

static bool is_its_own(const char *path, const void *definition) {
    Dl_info info;
    return dladdr(definition, &info) && !strcmp(info.dli_fname, path);
}

void *find_scope(const char *name) { return find_object(name, is_outside_shim); }

/* A program that is not position-independent, and takes a function's address, has
 * an entry for it that dlsym finds and that only jumps to the real definition. */
static bool is_jump_entry(const void *address) {
    Dl_info info;
    const Elf64_Sym *symbol;
    return dladdr1(address, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol && symbol->st_shndx == SHN_UNDEF;
}

bool is_defined_earlier(const char *name) {
    /* Not RTLD_DEFAULT: Go links with -Bsymbolic, which puts gomon first in that search. */
    void *first = lookup(dlopen(NULL, RTLD_LAZY), name);
    if (first && is_jump_entry(first)) {
        void *object = find_object(name, is_its_own);
        first = object ? lookup(object, name) : NULL;
    }
    return first && !is_in_shim(first);
}
