#include "settings.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "run.h"
#include "warn.h"

enum { LARGEST_FULL_FORMAT = 1024 };

struct settings settings;

/* An empty variable is an unset one. */
static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static void reject(const char *name, const char *expected) {
    warn_for_job("ignoring %s=%s: expected %s", name, variable(name), expected);
}

static char *absolute(const char *path) {
    char *directory = *path == '/' ? NULL : getcwd(NULL, 0);
    char *result = directory ? formatted("%s/%s", directory, path) : strdup(path);
    free(directory);
    return result;
}

static bool read_compact(void) {
    const char *format = variable("GOMON_FORMAT");
    if (format && (!strcmp(format, "compact") || !strcmp(format, "ompi")))
        return !strcmp(format, "compact");
    if (format)
        reject("GOMON_FORMAT", "ompi or compact");
    return run.size > LARGEST_FULL_FORMAT;
}

static char *read_output(void) {
    const char *prefix = variable("GOMON_OUTPUT");
    if (!prefix)
        prefix = "prof/";
    return formatted("%s%s", prefix, *file_name(prefix) ? "" : "output");
}

bool settings_read(void) {
    const char *live_dir = variable("GOMON_LIVE_DIR");
    settings.live_dir = live_dir ? absolute(live_dir) : NULL;
    settings.compact = read_compact();
    settings.output = read_output();
    return settings.output && (settings.output_path = absolute(settings.output));
}
