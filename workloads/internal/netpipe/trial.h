// The timed loops of netpipe, on a communicator of two ranks.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// One rank's part in a trial. Round i uses slot (first + i) % slots.
struct netpipe_trial {
	int bytes, repeats;
	size_t send_at, receive_at; // of slot 0, in the memory
	size_t slot_bytes, slots, first;

	bool ping_pong, one_way; // if neither, both ranks send at once
	bool prepost, burst, synchronous, any_source;
	bool put, get, fence, polled;
};

// Seconds, the same on both ranks.
struct netpipe_timing {
	double wall, user, system;
};

// Both ranks call all of these. netpipe_open makes a window of the memory if
// asked to; netpipe_run returns false if it is out of memory.
void netpipe_open(uintptr_t comm, void *memory, size_t bytes, bool window);
bool netpipe_run(const struct netpipe_trial *trial, struct netpipe_timing *timing);
void netpipe_close(void);
