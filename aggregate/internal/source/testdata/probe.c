// here prints its return address, with what the program says of that place: "FUNCTION LINE" for each frame.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>

void here(const char *function, int line, const char *outer, int outer_line) {
	void *address = __builtin_return_address(0);
	Dl_info info;
	struct link_map *object;
	dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP);
	printf("%lu %s %d %s %d\n", (unsigned long)address - object->l_addr, function, line, outer, outer_line);
}
