#include "objects.h"

#include <link.h>
#include <string.h>

static bool holds(const struct dl_phdr_info *object, const void *address) {
    for (const Elf64_Phdr *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if (segment->p_type == PT_LOAD && (uintptr_t)address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return true;
    return false;
}

static int holds_both(struct dl_phdr_info *object, size_t size, void *context) {
    const void **pair = context;
    return (void)size, holds(object, pair[0]) && holds(object, pair[1]);
}

bool in_same_object(const void *a, const void *b) { return dl_iterate_phdr(holds_both, (const void *[]){a, b}); }

static uintptr_t dynamic_value(const struct dl_phdr_info *object, int64_t tag) {
    for (const Elf64_Phdr *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++)
        if (segment->p_type == PT_DYNAMIC)
            for (const Elf64_Dyn *entry = (const Elf64_Dyn *)(object->dlpi_addr + segment->p_vaddr); entry->d_tag; entry++)
                if (entry->d_tag == tag)
                    return entry->d_un.d_val;
    return 0;
}

/* The loader has added the object's base to such an address, unless the section is read-only. */
static const void *dynamic_table(const struct dl_phdr_info *object, int64_t tag) {
    uintptr_t address = dynamic_value(object, tag);
    return (const void *)(address && address < object->dlpi_addr ? address + object->dlpi_addr : address);
}

struct search {
    const void *address, *found;
    const char *const *names;
    size_t count;
};

static bool is_sought(const struct search *search, const char *name) {
    for (size_t i = 0; i < search->count; i++)
        if (!strcmp(name, search->names[i]))
            return true;
    return false;
}

/* Only these slots are the loader's alone: the program may have changed any other pointer. */
static bool is_call_slot(const Elf64_Rela *relocation) {
    uint32_t type = ELF64_R_TYPE(relocation->r_info);
#if defined __x86_64__
    return type == R_X86_64_JUMP_SLOT || type == R_X86_64_GLOB_DAT;
#elif defined __aarch64__
    return type == R_AARCH64_JUMP_SLOT || type == R_AARCH64_GLOB_DAT;
#else
    return (void)type, false;
#endif
}

static void search_table(struct search *search, const struct dl_phdr_info *object, int64_t table_tag, int64_t size_tag) {
    const Elf64_Rela *table = dynamic_table(object, table_tag);
    const Elf64_Sym *symbols = dynamic_table(object, DT_SYMTAB);
    const char *strings = dynamic_table(object, DT_STRTAB);
    size_t count = table && symbols && strings ? dynamic_value(object, size_tag) / sizeof *table : 0;
    for (size_t i = 0; i < count && !search->found; i++) {
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(table[i].r_info)];
        if (!is_call_slot(&table[i]) || !is_sought(search, strings + symbol->st_name))
            continue;
        /* A slot that is not yet bound points at its own object's jump table. */
        const void *target = *(const void *const volatile *)(object->dlpi_addr + table[i].r_offset);
        if (!holds(object, target) || (symbol->st_shndx != SHN_UNDEF && (uintptr_t)target == object->dlpi_addr + symbol->st_value))
            search->found = target;
    }
}

static int search_object(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    struct search *search = context;
    if (!holds(object, search->address))
        return false;
    search_table(search, object, DT_JMPREL, DT_PLTRELSZ);
    search_table(search, object, DT_RELA, DT_RELASZ);
    return true;
}

const void *bound_function(const void *address, const char *const *names, size_t count) {
    struct search search = {address, NULL, names, count};
    dl_iterate_phdr(search_object, &search);
    return search.found;
}

static int read_unloads(struct dl_phdr_info *object, size_t size, void *count) {
    *(uint64_t *)count = object->dlpi_subs;
    return (void)size, true;
}

uint64_t objects_unloaded(void) {
    uint64_t count = 0;
    dl_iterate_phdr(read_unloads, &count);
    return count;
}
