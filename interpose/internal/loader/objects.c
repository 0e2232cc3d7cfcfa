#include "objects.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#pragma weak _r_debug

struct hold {
    void (*work)(void *, uint64_t);
    void *context;
};

static int run_once(struct dl_phdr_info *info, size_t size, void *context) {
    const struct hold *hold = context;
    hold->work(hold->context, info->dlpi_subs);
    return (void)size, true;
}

/* dl_iterate_phdr locks the list of objects during its callback. dlopen holds that lock only while it changes the list. */
void objects_hold(void (*work)(void *, uint64_t), void *context) { dl_iterate_phdr(run_once, &(struct hold){work, context}); }

bool loader_is_glibc(void) { return &_r_debug; }

/* Under musl a dlopen handle is a link_map, and dlopen(NULL) takes no lock. */
object object_program(void) { return loader_is_glibc() ? _r_debug.r_map : dlopen(NULL, RTLD_LAZY); }

object object_shim(void) {
    static object shim;
    return shim ? shim : (shim = object_at(object_shim));
}

static object last_permanent;

void objects_note_start(void) {
    EACH_OBJECT(loaded)
        last_permanent = loaded;
}

bool object_is_permanent(object candidate) {
    for (object loaded = last_permanent; loaded; loaded = loaded->l_prev)
        if (loaded == candidate)
            return true;
    return false;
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

/* glibc has added the load bias to addresses in the dynamic section, unless that is read-only, as the vDSO's is; musl never does.
 * The comparison is signed: an old vDSO is linked at 0xffffffffff700000, and an object can lie below where it was linked. */
const void *object_table(object holder, int64_t tag) {
    uintptr_t address = object_value(holder, tag);
    bool lacks_bias = !loader_is_glibc() || (intptr_t)address < (intptr_t)holder->l_addr;
    return (const void *)(address && lacks_bias ? address + holder->l_addr : address);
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
