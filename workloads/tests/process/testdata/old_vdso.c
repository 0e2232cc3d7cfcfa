/* Runs its arguments with a vDSO that is linked where Linux before 3.16 and gVisor link theirs.
 * The new process's own copy is relinked between the exec and the loader's first instruction. */
#define _GNU_SOURCE
#include <elf.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#define OLD_BASE 0xffffffffff700000

static pid_t child;
static const char *own_image;
static char *childs_image;

/* Takes a field of this process's vDSO, which is the same as the child's. */
static void relink(const Elf64_Addr *field) {
    if (ptrace(PTRACE_POKEDATA, child, childs_image + ((const char *)field - own_image), *field + OLD_BASE))
        err(1, "writing the vDSO");
}

static void relink_tables(const Elf64_Dyn *entry) {
    const Elf64_Sym *symbols = NULL;
    const char *strings = NULL; /* they follow the symbols */
    for (; entry->d_tag; entry++) {
        switch (entry->d_tag) {
        case DT_SYMTAB: symbols = (const void *)(own_image + entry->d_un.d_ptr); break;
        case DT_STRTAB: strings = own_image + entry->d_un.d_ptr; break;
        case DT_HASH: case DT_GNU_HASH: case DT_VERSYM: case DT_VERDEF: break;
        default: continue;
        }
        relink(&entry->d_un.d_ptr);
    }
    for (; (const char *)(symbols + 1) <= strings; symbols++)
        if (symbols->st_value)
            relink(&symbols->st_value);
}

static char *find_childs_image(void) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/auxv", child);
    FILE *vector = fopen(path, "r");
    for (Elf64_auxv_t item; vector && fread(&item, sizeof item, 1, vector);)
        if (item.a_type == AT_SYSINFO_EHDR)
            return fclose(vector), (char *)item.a_un.a_val;
    errx(1, "no vDSO");
}

/* The first argument is the child's preload. */
int main(int count, char **words) {
    if (count > 2 && !(child = fork())) {
        if (!setenv("LD_PRELOAD", words[1], 1) && !ptrace(PTRACE_TRACEME, 0, NULL, NULL))
            execvp(words[2], words + 2);
        err(1, "%s", words[2]);
    }
    int status;
    if (waitpid(child, &status, 0) < 0 || !WIFSTOPPED(status))
        return 1;
    own_image = (const char *)getauxval(AT_SYSINFO_EHDR);
    childs_image = find_childs_image();
    const Elf64_Ehdr *header = (const void *)own_image;
    const Elf64_Phdr *segments = (const void *)(own_image + header->e_phoff);
    for (int i = 0; i < header->e_phnum; i++) {
        relink(&segments[i].p_vaddr);
        if (segments[i].p_type == PT_DYNAMIC)
            relink_tables((const void *)(own_image + segments[i].p_offset));
    }
    if (ptrace(PTRACE_DETACH, child, NULL, NULL) || waitpid(child, &status, 0) < 0)
        err(1, "running %s", words[2]);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
