extern "C" void here(const char *, int, const char *, int);

namespace grid {
template <class T> struct Halo {
	__attribute__((always_inline)) void pack(int line) { here("grid::Halo<int>::pack", __LINE__, "grid::Halo<int>::swap", line); }
	__attribute__((noinline)) void swap() {
		pack(__LINE__);
#pragma omp parallel num_threads(1)
		here("grid::Halo<int>::swap", __LINE__, "-", 0);
	}
};
static __attribute__((noinline)) void local(double) { here("grid::local", __LINE__, "-", 0); }
}

int main() {
	grid::Halo<int>().swap();
	grid::local(1);
}
