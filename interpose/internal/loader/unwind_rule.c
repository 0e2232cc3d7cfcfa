#include "unwind_rule.h"

#include <string.h>

/* DWARF register numbers. */
#if defined __x86_64__
enum { FRAME_POINTER = 6, STACK_POINTER = 7, RETURN_ADDRESS = 16 };
#else
enum { FRAME_POINTER = 29, STACK_POINTER = 31, RETURN_ADDRESS = 30 };
#endif

enum { UDATA4 = 0x03, RELATIVE_SDATA4 = 0x1b, TABLE_SDATA4 = 0x3b };

/* Reading past the end gives zeros. */
struct reader {
    const uint8_t *at, *end;
};

static uint64_t fixed(struct reader *reader, size_t size) {
    uint64_t value = 0;
    if (reader->end - reader->at >= (ptrdiff_t)size)
        memcpy(&value, reader->at, size);
    reader->at += size;
    return value;
}

static int64_t leb128(struct reader *reader, bool is_signed) {
    uint64_t value = 0, byte, shift = 0;
    do {
        byte = fixed(reader, 1);
        value |= (byte & 0x7f) << shift;
    } while ((shift += 7) < 63 && byte & 0x80);
    return is_signed && byte & 0x40 ? value | UINT64_MAX << shift : value;
}

static struct reader entry_at(const uint8_t *start) {
    uint32_t length;
    memcpy(&length, start, sizeof length);
    return (struct reader){start + 4, start + 4 + (length == UINT32_MAX ? 0 : length)};
}

struct row {
    int64_t base_register, base_offset;
    int64_t return_offset, frame_pointer_offset; /* 0 if not saved */
};

enum { UNSUPPORTED = INT32_MIN };

struct machine {
    int64_t code_factor, data_factor;
    uintptr_t location;
    struct row row, initial, remembered[8];
    size_t depth;
};

static void set_saved(struct machine *machine, int64_t number, int64_t return_offset, int64_t frame_pointer_offset) {
    if (number == RETURN_ADDRESS)
        machine->row.return_offset = return_offset;
    if (number == FRAME_POINTER)
        machine->row.frame_pointer_offset = frame_pointer_offset;
}

static void save(struct machine *machine, int64_t number, int64_t offset) { set_saved(machine, number, offset, offset); }
static void restore(struct machine *machine, int64_t number) {
    set_saved(machine, number, machine->initial.return_offset, machine->initial.frame_pointer_offset);
}

static void skip_block(struct reader *code) {
    uint32_t size = leb128(code, false);
    code->at += size;
}

/* Runs one of DWARF's DW_CFA_ instructions; false for one that is not known here. */
static bool step(struct machine *machine, struct reader *code) {
    struct row *row = &machine->row;
    uint8_t op = fixed(code, 1);
    int64_t number = op & 0x3f;
    switch (op & 0xc0 ? op & 0xc0 : op) {
    case 0x00: /* nop */ break;
    case 0x40: /* advance_loc */ machine->location += number * machine->code_factor; break;
    case 0x02: case 0x03: case 0x04: machine->location += fixed(code, 1 << (op - 2)) * machine->code_factor; break;
    case 0x80: /* offset */ save(machine, number, leb128(code, false) * machine->data_factor); break;
    case 0x05: case 0x11: number = leb128(code, false), save(machine, number, leb128(code, op == 0x11) * machine->data_factor); break;
    case 0xc0: /* restore */ restore(machine, number); break;
    case 0x06: restore(machine, leb128(code, false)); break;
    case 0x07: /* undefined */ save(machine, leb128(code, false), UNSUPPORTED); break;
    case 0x08: /* same_value */ save(machine, leb128(code, false), 0); break;
    case 0x09: /* register */ save(machine, leb128(code, false), UNSUPPORTED), leb128(code, false); break;
    case 0x10: case 0x16: /* expression */ save(machine, leb128(code, false), UNSUPPORTED), skip_block(code); break;
    case 0x0a: /* remember_state */
        if (machine->depth == LENGTH(machine->remembered))
            return false;
        machine->remembered[machine->depth++] = *row;
        break;
    case 0x0b: /* restore_state */
        if (!machine->depth)
            return false;
        *row = machine->remembered[--machine->depth];
        break;
    case 0x0c: /* def_cfa */ row->base_register = leb128(code, false), row->base_offset = leb128(code, false); break;
    case 0x0d: row->base_register = leb128(code, false); break;
    case 0x0e: row->base_offset = leb128(code, false); break;
    case 0x0f: /* def_cfa_expression */ row->base_register = UNSUPPORTED, skip_block(code); break;
    case 0x2d: /* the return address is signed, which the walk undoes */ break;
    case 0x2e: /* args_size */ leb128(code, false); break;
    default: return false;
    }
    return true;
}

static bool run(struct machine *machine, struct reader code, uintptr_t target) {
    while (code.at < code.end && machine->location <= target)
        if (!step(machine, &code))
            return false;
    return true;
}

/* Runs a CIE. Accepts only the form that compilers write, with pc-relative 32-bit addresses, and no signal frame. */
static bool run_common_entry(struct machine *machine, struct reader entry) {
    fixed(&entry, 4);
    uint8_t version = fixed(&entry, 1);
    char letters[8] = "";
    for (size_t i = 0; i < sizeof letters - 1 && (letters[i] = fixed(&entry, 1));)
        i++;
    machine->code_factor = leb128(&entry, false);
    machine->data_factor = leb128(&entry, true);
    fixed(&entry, 1); /* the return address register */
    skip_block(&entry);
    size_t length = strlen(letters);
    bool is_usual = version <= 3 && *letters == 'z' && letters[length - 1] == 'R' && entry.at <= entry.end && entry.at[-1] == RELATIVE_SDATA4;
    return is_usual && run(machine, entry, UINTPTR_MAX);
}

/* Finds the FDE for an address in the sorted table of .eh_frame_hdr. */
static const uint8_t *find_entry(uintptr_t address) {
    object holder = object_at((const void *)address);
    struct segments segments = holder ? object_segments(holder) : (struct segments){0};
    for (const Elf64_Phdr *segment = segments.first; segment < segments.end; segment++) {
        const uint8_t *header = (const uint8_t *)(holder->l_addr + segment->p_vaddr);
        if (segment->p_type != PT_GNU_EH_FRAME || segment->p_memsz < 20 ||
            memcmp(header, (uint8_t[]){1, RELATIVE_SDATA4, UDATA4, TABLE_SDATA4}, 4))
            continue;
        const struct {
            int32_t function, entry;
        } *table = (const void *)(header + 12);
        size_t low = 0, high = *(const uint32_t *)(header + 8);
        while (high - low > 1)
            *((uintptr_t)header + table[(low + high) / 2].function <= address ? &low : &high) = (low + high) / 2;
        return header + table[low].entry;
    }
    return NULL;
}

union unwind_rule unwind_rule_at(const void *return_address) {
    enum { MAX_OFFSET = 1 << 14 };
    uintptr_t address = (uintptr_t)return_address - 1;
    const uint8_t *start = find_entry(address);
    if (!start)
        return (union unwind_rule){.word = 0};
    struct reader entry = entry_at(start);
    struct machine machine = {0};
    bool is_known = run_common_entry(&machine, entry_at(start + 4 - fixed(&entry, 4)));
    machine.initial = machine.row;
    machine.location = (uintptr_t)start + 8 + (int32_t)fixed(&entry, 4);
    is_known = is_known && address - machine.location < fixed(&entry, 4);
    skip_block(&entry);
    const struct row *row = &machine.row;
    is_known = is_known && run(&machine, entry, address) && (row->base_register == STACK_POINTER || row->base_register == FRAME_POINTER) &&
               row->base_offset > 0 && row->base_offset <= INT32_MAX && row->return_offset < 0 && row->return_offset > -MAX_OFFSET &&
               row->frame_pointer_offset <= 0 && row->frame_pointer_offset > -MAX_OFFSET;
    if (!is_known)
        return (union unwind_rule){.word = 0};
    return (union unwind_rule){{row->base_offset, row->return_offset, row->frame_pointer_offset, row->base_register == FRAME_POINTER, true}};
}
