/* Loads two modules as Python would, and has them take turns. A third
 * argument puts the first in the global scope. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv) {
    int (*steps[2])(void);
    for (int i = 0; i < 2; i++) {
        void *module = argc >= 3 ? dlopen(argv[i + 1], RTLD_NOW | (argc > 3 && i == 0 ? RTLD_GLOBAL : RTLD_LOCAL)) : NULL;
        if (!module || !(steps[i] = dlsym(module, "step")))
            return 1;
    }
    for (int turn = 0; turn < 6; turn++)
        printf("turn %d gave %d\n", turn, steps[turn % 2]());
    return 0;
}
