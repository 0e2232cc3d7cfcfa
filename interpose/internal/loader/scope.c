#include "scope.h"

#include <stdlib.h>

#include "symbols.h"

/* No public interface gives an object's lookup scope: dlsym tells neither whether an object is global nor who loaded it.
 * But the private part of glibc's link_map has l_scope, which points to a null-ended array of pointers to these lists. */
struct search_list {
    object *objects;
    unsigned count;
};

/* Returns the word index of l_scope in a link_map, or 0. The index depends on the release, so it is found by the pattern
 * in the program's link_map: the array of four words, its capacity 4, the pointer to that array, and the local scope. */
static size_t find_scope_word(void) {
    enum { ROOM = 4, FIRST = 64, LAST = 144 };
    const uintptr_t *words = (const uintptr_t *)object_program();
    for (size_t i = FIRST; i < LAST; i++) {
        const uintptr_t *room = &words[i - 1 - ROOM];
        bool is_inside = *room - (uintptr_t)words < i * sizeof *words;
        if (words[i] == (uintptr_t)room && words[i - 1] == ROOM && words[i + 1] == *room && is_inside &&
            ((const struct search_list *)*room)->objects[0] == object_program())
            return i;
    }
    return 0;
}

static void add(struct scope *scope, object member) {
    for (size_t i = 0; i < scope->count; i++)
        if (scope->objects[i] == member)
            return;
    /* Another thread's dlopen may be replacing the search list, so the member may be stale. */
    if (object_is_loaded(member))
        scope->objects[scope->count++] = member;
}

static size_t scope_word;

bool scopes_are_readable(void) {
    if (!scope_word && loader_is_glibc())
        scope_word = find_scope_word();
    return scope_word;
}

static struct search_list *const *lists_of(object user) {
    return scopes_are_readable() ? ((struct search_list *const *const *)user)[scope_word] : NULL;
}

static bool has(const struct search_list *list, object member) {
    for (unsigned i = 0; i < list->count; i++)
        if (list->objects[i] == member)
            return true;
    return false;
}

bool scope_is_global(object member) {
    struct search_list *const *lists = lists_of(object_program());
    return lists && has(*lists, member);
}

static bool is_local(object user, object member) {
    for (struct search_list *const *lists = lists_of(user); lists && *lists; lists++)
        if (*lists != *lists_of(object_program()) && has(*lists, member))
            return true;
    return false;
}

bool scope_keeps(object user, object member) { return object_is_permanent(member) || is_local(user, member); }

struct scope scope_of(object user) {
    size_t loaded_count = 0;
    EACH_OBJECT(loaded)
        loaded_count++;
    struct scope scope = {malloc(loaded_count * sizeof(object)), 0};
    if (!scope.objects)
        return scope;
    for (struct search_list *const *lists = lists_of(user); lists && *lists; lists++)
        for (unsigned i = 0; i < (*lists)->count; i++)
            add(&scope, (*lists)->objects[i]);
    return scope;
}

void scope_free(struct scope *scope) { free(scope->objects); }

struct scope scope_ahead(struct scope scope) {
    for (size_t i = 0; i < scope.count; i++)
        if (scope.objects[i] == object_shim())
            return (struct scope){scope.objects, i};
    return (struct scope){0};
}

struct scope scope_behind(struct scope scope) {
    struct scope ahead = scope_ahead(scope);
    return ahead.objects ? (struct scope){scope.objects + ahead.count + 1, scope.count - ahead.count - 1} : ahead;
}

object scope_definer(struct scope scope, const char *name) {
    for (size_t i = 0; i < scope.count; i++)
        if (scope.objects[i] != object_shim() && symbol_address(scope.objects[i], name))
            return scope.objects[i];
    return NULL;
}

void *scope_find(struct scope scope, const char *name) {
    object definer = scope_definer(scope, name);
    return definer ? symbol_address(definer, name) : NULL;
}

void *scope_lookup(struct scope scope, const char *name) {
    void *address = NULL;
    for (size_t i = 0; !address && i < scope.count; i++)
        address = symbol_address(scope.objects[i], name);
    return address;
}
