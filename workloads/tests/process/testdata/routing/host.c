/* Loads and calls modules as its arguments say. Each is a verb, a colon and an operand:
 * now, lazy, global, deep, promote and churn take a path; close takes the number of an
 * earlier load, from 0; probe takes a name; a number takes the name of a function to call.
 * Under MPICH's launcher only the first rank prints. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **words) {
    void *modules[16];
    int loaded = 0;
    const char *rank = getenv("PMI_RANK");
    if (rank && atoi(rank) && !freopen("/dev/null", "w", stdout))
        return 1;
    for (int i = 1; i < count; i++) {
        char *verb = strtok(words[i], ":"), *operand = strtok(NULL, "");
        if (*verb <= '9') {
            printf("%s %d\n", operand, ((int (*)(void))dlsym(modules[atoi(verb)], operand))());
        } else if (!strcmp(verb, "close")) {
            dlclose(modules[atoi(operand)]);
        } else if (!strcmp(verb, "probe")) {
            printf("%s %d\n", operand, dlsym(RTLD_DEFAULT, operand) != NULL);
        } else if (!strcmp(verb, "churn")) {
            for (int round = 0; round < 3000; round++)
                dlclose(dlopen(operand, RTLD_LAZY));
        } else {
            int mode = !strcmp(verb, "lazy") ? RTLD_LAZY : RTLD_NOW;
            mode |= !strcmp(verb, "global") ? RTLD_GLOBAL : !strcmp(verb, "deep") ? RTLD_DEEPBIND : 0;
            mode |= !strcmp(verb, "promote") ? RTLD_GLOBAL | RTLD_NOLOAD : 0;
            if (!(modules[loaded++] = dlopen(operand, mode)))
                puts("not loaded");
        }
        fflush(stdout);
    }
    return 0;
}
