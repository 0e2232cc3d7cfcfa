#include "job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#include "system.h"

static const char *option_value(const char *arguments, size_t length, const char *option) {
    for (const char *argument = arguments; argument < arguments + length; argument += strlen(argument) + 1)
        if (!strcmp(argument, option) && argument + strlen(argument) + 1 < arguments + length)
            return argument + strlen(argument) + 1;
    return NULL;
}

/* Hydra exports no id. But the proxy at the other end of the PMI socket was
 * told the launcher's address, and the number of the world, as arguments. */
static char *hydra_id(void) {
    const char *pmi_socket = getenv("PMI_FD");
    struct ucred proxy;
    if (!pmi_socket || getsockopt(atoi(pmi_socket), SOL_SOCKET, SO_PEERCRED, &proxy, &(socklen_t){sizeof proxy}))
        return NULL;
    char path[64], arguments[4096];
    snprintf(path, sizeof path, "/proc/%d/cmdline", (int)proxy.pid);
    size_t length = read_start(path, arguments, sizeof arguments);
    const char *world = option_value(arguments, length, "--pgid");
    const char *launcher = option_value(arguments, length, "--control-port");
    if (!launcher)
        launcher = getenv("I_MPI_HYDRA_UUID");
    return launcher && world ? formatted("hydra:%s.%s", launcher, world) : NULL;
}

/* Inner launchers come first: one batch job can hold many MPI jobs. */
char *job_id(void) {
    static const struct {
        const char *launcher, *job, *step;
    } sources[] = {
        {"pmix", "PMIX_NAMESPACE", NULL},
        {"pals", "PALS_APID", NULL},
        {"flux", "FLUX_JOB_ID", NULL},
        {"slurm", "SLURM_JOB_ID", "SLURM_STEP_ID"},
    };
    char *id = hydra_id();
    for (size_t i = 0; !id && i < LENGTH(sources); i++) {
        const char *job = getenv(sources[i].job), *step = sources[i].step ? getenv(sources[i].step) : "";
        if (job && step)
            id = formatted("%s:%s%s%s", sources[i].launcher, job, *step ? "." : "", step);
    }
    return id ? id : strdup("");
}
