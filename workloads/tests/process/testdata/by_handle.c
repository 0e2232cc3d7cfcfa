/* Starts and ends the MPI that a module is linked with, through the module's handle, as ctypes does. */
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char **argv) {
    void *module = dlopen(argv[argc - 1], RTLD_NOW | RTLD_GLOBAL);
    if (!module)
        return 1;
    int (*init)(int *, char ***) = dlsym(module, "MPI_Init"), (*finalize)(void) = dlsym(module, "MPI_Finalize");
    return init(NULL, NULL) || finalize();
}
