#include "objects.h"

#include <sys/mman.h>
#include <unistd.h>

struct hold {
    void (*work)(void *, uint64_t);
    void *context;
};

static int run_once(struct dl_phdr_info *info, size_t size, void *context) {
    const struct hold *hold = context;
    hold->work(hold->context, info->dlpi_subs);
    return (void)size, true;
}

/* The loader keeps its list locked during the callback, with a lock that dlopen holds only to change the list. */
void objects_hold(void (*work)(void *, uint64_t), void *context) { dl_iterate_phdr(run_once, &(struct hold){work, context}); }

object object_shim(void) {
    static object shim;
    return shim ? shim : (shim = object_at(object_shim));
}

bool object_is_loaded(object candidate) {
    EACH_OBJECT(loaded)
        if (loaded == candidate)
            return true;
    return false;
}

const Elf64_Phdr *segment_at(object holder, struct segments segments, uint32_t type, const void *address) {
    for (const Elf64_Phdr *segment = segments.first; segment < segments.end; segment++)
        if (segment->p_type == type && (uintptr_t)address - holder->l_addr - segment->p_vaddr < segment->p_memsz)
            return segment;
    return NULL;
}

struct search {
    const void *address;
    struct link_map place; /* only its l_addr */
    struct segments segments;
};

static int holds_address(struct dl_phdr_info *info, size_t size, void *context) {
    struct search *search = context;
    search->place.l_addr = info->dlpi_addr;
    search->segments = (struct segments){info->dlpi_phdr, info->dlpi_phdr + info->dlpi_phnum};
    return (void)size, segment_at(&search->place, search->segments, PT_LOAD, search->address) != NULL;
}

struct segments object_segments(object holder) {
    struct search search = {.address = holder->l_ld};
    return dl_iterate_phdr(holds_address, &search) ? search.segments : (struct segments){0};
}

object object_at(const void *address) {
    struct search search = {.address = address};
    if (dl_iterate_phdr(holds_address, &search))
        EACH_OBJECT(loaded)
            if (loaded->l_addr == search.place.l_addr && segment_at(loaded, search.segments, PT_DYNAMIC, loaded->l_ld))
                return loaded;
    return NULL;
}

uintptr_t object_value(object holder, int64_t tag) {
    for (const Elf64_Dyn *entry = holder->l_ld; entry && entry->d_tag; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

/* The loader has added the object's base to such an address, unless the section is read-only. */
const void *object_table(object holder, int64_t tag) {
    uintptr_t address = object_value(holder, tag);
    return (const void *)(address && address < holder->l_addr ? address + holder->l_addr : address);
}

bool object_unprotect(object holder, const void *address, size_t size, bool writable) {
    struct segments segments = object_segments(holder);
    const Elf64_Phdr *load = segment_at(holder, segments, PT_LOAD, address);
    const Elf64_Phdr *relro = segment_at(holder, segments, PT_GNU_RELRO, address);
    if (!load)
        return false;
    /* The loader leaves a last, partial page of the RELRO segment writable. */
    uintptr_t page_mask = -(uintptr_t)getpagesize(), start = (uintptr_t)address & page_mask;
    bool is_relro = relro && start < ((holder->l_addr + relro->p_vaddr + relro->p_memsz) & page_mask);
    if (load->p_flags & PF_W && !is_relro)
        return true;
    int protection = PROT_READ | (load->p_flags & PF_X ? PROT_EXEC : 0) | (writable ? PROT_WRITE : 0);
    return mprotect((void *)start, (uintptr_t)address + size - start, protection) == 0;
}
