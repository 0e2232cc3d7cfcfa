/* masks SIZE FILE...: prints the command in each file as a rank would record it in SIZE bytes, and a NUL. */
#include <stdio.h>
#include <stdlib.h>

#include "command.h"

int main(int argc, char **argv) {
    size_t size = atoi(argv[1]);
    char *command = malloc(size);
    for (int i = 2; i < argc; i++) {
        command_read(argv[i], command, size);
        printf("%s%c", command, 0);
    }
    free(command);
    return 0;
}
