#include "ompi_monitor.h"

#include <stdlib.h>
#include <string.h>

#include "library.h"
#include "settings.h"

/* The saved value of OMPI_ENABLE. With another tool the calls nest; the inner one restores the variable right
 * after the library's own call, before gomon reads its settings. */
static char *_Atomic hidden;

void ompi_monitor_hide(void) {
    if (hidden || !library_known || mpi.family != &abi_open_mpi || !settings_replace_ompi_monitor())
        return;
    if ((hidden = strdup(getenv(OMPI_ENABLE))))
        setenv(OMPI_ENABLE, "0", true);
}

int ompi_monitor_restore(int error) {
    char *flag = atomic_exchange(&hidden, NULL);
    if (flag)
        setenv(OMPI_ENABLE, flag, true);
    free(flag);
    return error;
}
