#include "policy.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "system.h"

bool user_opts_out(void) {
    static atomic_bool opted_out;
    const char *value = env_text("GOMON_DISABLE");
    return opted_out |= value && !strcmp(value, "1");
}

bool user_is_unaware(void) {
    return env_text("GOMON_SPOOL") && !env_text("GOMON_OUTPUT") && !env_text("OMPI_MCA_pml_monitoring_enable") &&
           !env_text("OMPI_MCA_pml_monitoring_enable_output") && !env_text("OMPI_MCA_pml_monitoring_filename");
}

/* Whether either name matches a pattern in the variable's list. */
static bool is_listed(const char *variable, const char *name, const char *other_name) {
    FREED_AT_END char *list = strdup(env_text(variable) ?: "");
    for (char *rest = list, *pattern; (pattern = strsep(&rest, ":,"));)
        if (*pattern && (fnmatch(pattern, name, 0) == 0 || fnmatch(pattern, other_name, 0) == 0))
            return true;
    return false;
}

/* The user's name comes from $USER: to look it up could load libraries, and have each rank ask a server. */
bool spool_takes_job(const char *executable) {
    char uid[16];
    snprintf(uid, sizeof uid, "%u", (unsigned)geteuid());
    return env_text("GOMON_SPOOL") && !is_listed("GOMON_SPOOL_SKIP", executable, file_name(executable)) &&
           !is_listed("GOMON_SPOOL_SKIP_USERS", uid, env_text("USER") ?: uid);
}
