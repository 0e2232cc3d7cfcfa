#include "thunks.h"

#define TEXT(number) #number
#define DIGITS(macro) TEXT(macro)

enum { THUNK_SIZE = 16 };

void *(*thunk_resolver)(size_t number, uintptr_t argument, const void *caller);

extern HIDDEN char gomon_thunks[];

#define EACH_FLOAT(instruction) ".irp n, 0, 1, 2, 3, 4, 5, 6, 7\n" instruction "\n.endr\n"

#if defined __x86_64__
#define THUNK "endbr64; mov $number, %r11d; jmp 1f"
#define COMMON                                                                                            \
    "push %rdi; push %rsi; push %rdx; push %rcx; push %r8; push %r9; push %rax; .cfi_adjust_cfa_offset 56\n" \
    "sub $64, %rsp; .cfi_adjust_cfa_offset 64\n" EACH_FLOAT("movsd %xmm\\n, 8*\\n(%rsp)")                   \
    "mov %rdi, %rsi; mov %r11, %rdi; mov 120(%rsp), %rdx; call *thunk_resolver(%rip); mov %rax, %r11\n"     \
    EACH_FLOAT("movsd 8*\\n(%rsp), %xmm\\n") "add $64, %rsp; .cfi_adjust_cfa_offset -64\n"                  \
    "pop %rax; pop %r9; pop %r8; pop %rcx; pop %rdx; pop %rsi; pop %rdi; .cfi_adjust_cfa_offset -56\n"      \
    "jmp *%r11"
#else
#define THUNK "hint 34; mov x16, number; b 1f" /* hint 34 is "bti c", a landing pad for indirect calls */
#define COMMON                                                                                           \
    "stp x29, x30, [sp, -144]!; .cfi_def_cfa_offset 144; .cfi_offset 29, -144; .cfi_offset 30, -136\n"   \
    "stp x0, x1, [sp, 16]; stp x2, x3, [sp, 32]; stp x4, x5, [sp, 48]; stp x6, x7, [sp, 64]\n"           \
    EACH_FLOAT("str d\\n, [sp, 80+8*\\n]") "mov x1, x0; mov x0, x16; mov x2, x30\n"                       \
    "adrp x16, thunk_resolver; ldr x16, [x16, :lo12:thunk_resolver]; blr x16; mov x16, x0\n"             \
    "ldp x0, x1, [sp, 16]; ldp x2, x3, [sp, 32]; ldp x4, x5, [sp, 48]; ldp x6, x7, [sp, 64]\n"           \
    EACH_FLOAT("ldr d\\n, [sp, 80+8*\\n]")                                                               \
    "ldp x29, x30, [sp], 144; .cfi_def_cfa_offset 0; .cfi_restore 29; .cfi_restore 30\n"                 \
    "br x16"
#endif

__asm__(".pushsection .text; .p2align 4; .globl gomon_thunks; .hidden gomon_thunks\n"
        "gomon_thunks: .cfi_startproc; .set number, 0\n"
        ".rept " DIGITS(THUNK_COUNT) "\n" THUNK "; .p2align 4; .set number, number + 1\n.endr\n"
        "1:" COMMON "\n.cfi_endproc; .popsection");

void *thunk_address(size_t number) { return gomon_thunks + number * THUNK_SIZE; }

size_t thunk_number(const void *address) {
    size_t number = ((uintptr_t)address - (uintptr_t)gomon_thunks) / THUNK_SIZE;
    return number < THUNK_COUNT ? number : THUNK_COUNT;
}
