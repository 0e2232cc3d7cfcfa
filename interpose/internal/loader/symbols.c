#include "symbols.h"

#include <string.h>
#include <sys/auxv.h>

struct gnu_hash {
    uint32_t bucket_count, first_symbol, filter_words, filter_shift;
    uint64_t filter[];
};

struct table {
    Elf64_Sym *symbols;
    const char *strings;
    const uint16_t *versions;
};

static struct table table_of(object holder) {
    return (struct table){(Elf64_Sym *)object_table(holder, DT_SYMTAB), object_table(holder, DT_STRTAB), object_table(holder, DT_VERSYM)};
}

/* An address alone is no definition: a non-PIE program has an undefined symbol with a PLT address for each function
 * whose address it takes. */
static bool defines(const struct table *table, uint32_t index, const char *name) {
    enum { OLD_VERSION = 0x8000 };
    return table->symbols[index].st_shndx != SHN_UNDEF && !(table->versions && table->versions[index] & OLD_VERSION) &&
           !strcmp(table->strings + table->symbols[index].st_name, name);
}

static const uint32_t *buckets_of(const struct gnu_hash *hashes) { return (const uint32_t *)(hashes->filter + hashes->filter_words); }

/* Symbols that share a bucket are adjacent, and the last has the low bit set. */
static bool ends_chain(const struct gnu_hash *hashes, uint32_t index) {
    return buckets_of(hashes)[hashes->bucket_count + index - hashes->first_symbol] & 1;
}

static uint32_t search_gnu(const struct table *table, const struct gnu_hash *hashes, const char *name) {
    uint32_t hash = 5381;
    for (const char *c = name; *c; c++)
        hash = hash * 33 + (unsigned char)*c;
    uint32_t index = hashes->bucket_count ? buckets_of(hashes)[hash % hashes->bucket_count] : 0;
    while (index && !defines(table, index, name))
        index = ends_chain(hashes, index) ? 0 : index + 1;
    return index;
}

/* The words are the number of buckets, the number of symbols, the buckets and the chains. */
static uint32_t search_system_v(const struct table *table, const uint32_t *words, const char *name) {
    uint32_t hash = 0;
    for (const char *c = name; *c; c++) {
        hash = (hash << 4) + (unsigned char)*c;
        hash = (hash ^ (hash >> 24 & 0xf0)) & 0x0fffffff;
    }
    uint32_t index = words[0] ? words[2 + hash % words[0]] : 0;
    while (index && !defines(table, index, name))
        index = words[2 + words[0] + index];
    return index;
}

const Elf64_Sym *symbol_entry(object holder, const char *name) {
    struct table table = table_of(holder);
    const void *gnu = object_table(holder, DT_GNU_HASH), *system_v = gnu ? NULL : object_table(holder, DT_HASH);
    uint32_t index = gnu ? search_gnu(&table, gnu, name) : system_v ? search_system_v(&table, system_v, name) : 0;
    return index ? &table.symbols[index] : NULL;
}

void *symbol_address(object holder, const char *name) {
    const Elf64_Sym *symbol = symbol_entry(holder, name);
    if (!symbol || ELF64_ST_BIND(symbol->st_info) == STB_LOCAL)
        return NULL;
    void *address = (void *)(holder->l_addr + symbol->st_value);
    return ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ? ((void *(*)(uint64_t))address)(getauxval(AT_HWCAP)) : address;
}

void *symbol_after(object holder, const char *name) {
    void *address = NULL;
    for (object later = holder->l_next; later && !address; later = later->l_next)
        address = symbol_address(later, name);
    return address;
}

static uint32_t symbol_count(const struct gnu_hash *hashes) {
    uint32_t last = 0;
    for (uint32_t i = 0; i < hashes->bucket_count; i++)
        if (buckets_of(hashes)[i] > last)
            last = buckets_of(hashes)[i];
    while (last && !ends_chain(hashes, last))
        last++;
    return last + 1;
}

/* A symbol is hidden by making it local. Only changed entries are written, so that the other pages stay shared. */
static void edit_symbol(object holder, Elf64_Sym *symbol, const char *name, symbol_editor *edit) {
    uintptr_t address = holder->l_addr + symbol->st_value, edited = (uintptr_t)edit(name, (void *)address);
    if (edited && edited != address)
        symbol->st_value = edited - holder->l_addr;
    if (!edited != (ELF64_ST_BIND(symbol->st_info) == STB_LOCAL))
        symbol->st_info = ELF64_ST_INFO(edited ? STB_GLOBAL : STB_LOCAL, STT_FUNC);
}

void symbols_edit(object holder, symbol_editor *edit) {
    struct table table = table_of(holder);
    const struct gnu_hash *gnu = object_table(holder, DT_GNU_HASH);
    const uint32_t *system_v = object_table(holder, DT_HASH);
    uint32_t count = gnu ? symbol_count(gnu) : system_v ? system_v[1] : 0;
    if (!count || !object_unprotect(holder, table.symbols, count * sizeof *table.symbols, true))
        return;
    for (Elf64_Sym *symbol = table.symbols; symbol < table.symbols + count; symbol++)
        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC)
            edit_symbol(holder, symbol, table.strings + symbol->st_name, edit);
    object_unprotect(holder, table.symbols, count * sizeof *table.symbols, false);
}
