/* The rank's command line as it is recorded: without its secrets. */
#ifndef GOMON_COMMAND_H
#define GOMON_COMMAND_H

#include <stddef.h>

/* Reads a file of arguments that each end with a NUL, masks them, and joins as much as fits with spaces. */
void command_read(const char *path, char *command, size_t size);

#endif
