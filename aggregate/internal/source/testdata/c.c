void here(const char *, int, const char *, int);
#include "mpi.h"

// The linker drops this, and leaves its lines at address 0, over those of real code.
void unused(void) {
	__asm__(".fill 20000, 4, 0");
	here("unused", __LINE__, "-", 0);
}

static inline __attribute__((always_inline)) void inner(int line) {
	here("inner", __LINE__, "outer", line);
}

static __attribute__((noinline)) void outer(void) {
	inner(__LINE__);
	MPI_Wrapped("outer", __LINE__);
}

int main(void) {
	here("main", __LINE__, "-", 0);
	outer();
#pragma omp parallel num_threads(1)
	here("main", __LINE__, "-", 0);
	return 0;
}
