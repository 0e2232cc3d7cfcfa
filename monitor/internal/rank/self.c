#include "self.h"

struct self self;
atomic_bool run_active;
