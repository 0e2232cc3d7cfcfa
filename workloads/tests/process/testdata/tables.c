/* A library that describes, at exit, what gomon could have patched in each other object:
 * the segment with its symbols, and its relocated words for MPI's names. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

static uintptr_t entry(const struct link_map *map, Elf64_Sxword tag) {
    const Elf64_Dyn *found = map->l_ld;
    while (found->d_tag && found->d_tag != tag)
        found++;
    return found->d_tag ? found->d_un.d_val : 0;
}

static void describe_words(const struct link_map *map, Elf64_Sxword table, Elf64_Sxword size) {
    const Elf64_Rela *relocations = (void *)entry(map, table);
    const Elf64_Sym *symbols = (void *)entry(map, DT_SYMTAB);
    const char *strings = (void *)entry(map, DT_STRTAB);
    for (size_t i = entry(map, size) / sizeof *relocations; i-- > 0;) {
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        const char *name = strings + symbol->st_name;
        if (ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT || (strncmp(name, "MPI", 3) && strncmp(name, "PMPI", 4)))
            continue;
        char *word = *(char **)(map->l_addr + relocations[i].r_offset);
        Dl_info target = {.dli_fname = "nothing"};
        dladdr(word, &target);
        printf("table %s %s %s %s+%tx\n", map->l_name, name, word == dlsym(RTLD_DEFAULT, name) ? "by-name" : "other",
               target.dli_fname, word - (char *)target.dli_fbase);
    }
}

static int describe_symbols(struct dl_phdr_info *info, size_t size, void *context) {
    const struct link_map *map = context;
    for (const Elf64_Phdr *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++) {
        const unsigned char *start = (void *)(info->dlpi_addr + segment->p_vaddr);
        if (segment->p_type != PT_LOAD || segment->p_flags & PF_W || entry(map, DT_SYMTAB) - (uintptr_t)start >= segment->p_filesz)
            continue;
        unsigned long sum = 0;
        for (size_t i = 0; i < segment->p_filesz; i++)
            sum = sum * 31 + start[i];
        printf("table %s symbols %lx\n", map->l_name, sum);
    }
    return (void)size, 0;
}

static __attribute__((destructor)) void describe(void) {
    for (struct link_map *map = _r_debug.r_map; map; map = map->l_next) {
        if (strstr(map->l_name, "libgomon") || strstr(map->l_name, "linux-vdso"))
            continue;
        dl_iterate_phdr(describe_symbols, map);
        describe_words(map, DT_RELA, DT_RELASZ);
        describe_words(map, DT_JMPREL, DT_PLTRELSZ);
    }
    fflush(stdout);
}
