#include "policy.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "system.h"

/* Not env.h, which warns: warnings depend on what is decided here. */
static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

bool user_opts_out(void) {
    static atomic_bool opted_out;
    const char *value = setting("GOMON_DISABLE");
    return opted_out |= value && !strcmp(value, "1");
}

bool user_is_unaware(void) {
    return setting("GOMON_SPOOL") && !setting("GOMON_OUTPUT") && !setting("OMPI_MCA_pml_monitoring_enable") &&
           !setting("OMPI_MCA_pml_monitoring_enable_output") && !setting("OMPI_MCA_pml_monitoring_filename");
}

/* Whether either name matches a pattern in the variable's list. */
static bool is_listed(const char *variable, const char *name, const char *other_name) {
    FREED_AT_END char *list = strdup(setting(variable) ?: "");
    for (char *rest = list, *pattern; (pattern = strsep(&rest, ":,"));)
        if (*pattern && (fnmatch(pattern, name, 0) == 0 || fnmatch(pattern, other_name, 0) == 0))
            return true;
    return false;
}

/* The user's name is the environment's: to look it up could load libraries, and have each rank ask a server. */
bool spool_takes_job(const char *executable) {
    char uid[16];
    snprintf(uid, sizeof uid, "%u", (unsigned)geteuid());
    return setting("GOMON_SPOOL") && !is_listed("GOMON_SPOOL_SKIP", executable, file_name(executable)) &&
           !is_listed("GOMON_SPOOL_SKIP_USERS", uid, setting("USER") ?: uid);
}
