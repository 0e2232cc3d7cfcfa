#include "slots.h"

#include <string.h>

#if defined __x86_64__
enum { JUMP_SLOT = R_X86_64_JUMP_SLOT, GLOBAL_DATA = R_X86_64_GLOB_DAT, ABSOLUTE = R_X86_64_64 };
#elif defined __aarch64__
enum { JUMP_SLOT = R_AARCH64_JUMP_SLOT, GLOBAL_DATA = R_AARCH64_GLOB_DAT, ABSOLUTE = R_AARCH64_ABS64 };
#else
#error "gomon is built for x86-64 and arm64"
#endif

struct relocations {
    const Elf64_Rela *first;
    size_t count;
};

static struct relocations relocations_of(object holder, int64_t table_tag, int64_t size_tag, size_t skipped) {
    const Elf64_Rela *table = object_table(holder, table_tag);
    return table ? (struct relocations){table + skipped, object_value(holder, size_tag) / sizeof *table - skipped} : (struct relocations){0};
}

/* Until it is lazily bound, a slot points into its own object's PLT. */
static bool is_unbound(object holder, const Elf64_Sym *symbol, const void *value) {
    bool is_own_function = symbol->st_shndx != SHN_UNDEF && (uintptr_t)value == holder->l_addr + symbol->st_value;
    return !is_own_function && segment_at(holder, object_segments(holder), PT_LOAD, value);
}

bool slot_next(struct slot_cursor *cursor) {
    object holder = cursor->holder;
    /* Relative relocations are skipped: they come first, name no symbol, and can number a million. */
    struct relocations data = relocations_of(holder, DT_RELA, DT_RELASZ, object_value(holder, DT_RELACOUNT));
    struct relocations calls = relocations_of(holder, DT_JMPREL, DT_PLTRELSZ, 0);
    const Elf64_Sym *symbols = object_table(holder, DT_SYMTAB);
    const char *strings = object_table(holder, DT_STRTAB);
    while (cursor->index < data.count + calls.count) {
        size_t i = cursor->index++;
        const Elf64_Rela *relocation = i < data.count ? &data.first[i] : &calls.first[i - data.count];
        uint32_t type = ELF64_R_TYPE(relocation->r_info);
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocation->r_info)];
        const char *name = strings + symbol->st_name;
        void **address = (void **)(holder->l_addr + relocation->r_offset);
        if ((type != JUMP_SLOT && type != GLOBAL_DATA && type != ABSOLUTE) || relocation->r_addend ||
            strncmp(name + (*name == 'P'), "MPI", 3) || (uintptr_t)address % sizeof *address)
            continue;
        cursor->slot = (struct slot){holder, address, name, ELF64_ST_BIND(symbol->st_info) == STB_WEAK, type == JUMP_SLOT,
                                     type == JUMP_SLOT && is_unbound(holder, symbol, *address)};
        return true;
    }
    return false;
}

bool slot_bind(const struct slot *slot, const void *target) {
    if (*slot->address == target)
        return true;
    if (!object_unprotect(slot->holder, slot->address, sizeof target, true))
        return false;
    __atomic_store_n(slot->address, (void *)target, __ATOMIC_RELEASE);
    object_unprotect(slot->holder, slot->address, sizeof target, false);
    return true;
}
