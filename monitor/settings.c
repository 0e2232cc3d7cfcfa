#include "settings.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "run.h"
#include "warn.h"

#define SECOND INT64_C(1000000000)
#define SHORTEST_INTERVAL (SECOND / 100)
#define LONGEST_INTERVAL (10000 * 3600 * SECOND)
#define LARGEST_NUMBER INT64_C(1000000000000)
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

static int64_t read_number(const char *name, int64_t least, int64_t most, int64_t fallback, const char *expected) {
    const char *text = variable(name);
    if (!text)
        return fallback;
    char *end;
    int64_t number = strtoll(text, &end, 10);
    if (!*end && number >= least && number <= most)
        return number;
    reject(name, expected);
    return fallback;
}

/* Not strtod, whose decimal mark follows the application's locale. */
static double parse_decimal(const char **text) {
    double value = 0, place = 1;
    for (; isdigit((unsigned char)**text); ++*text)
        value = 10 * value + (**text - '0');
    if (**text == '.')
        for (++*text; isdigit((unsigned char)**text); ++*text)
            value += (place /= 10) * (**text - '0');
    return value;
}

/* Such as 250ms, 1.5s or 1h30m; a number alone is seconds. Negative if malformed. */
static double parse_duration(const char *text) {
    static const struct {
        const char *name;
        int64_t length;
    } units[] = {{"ms", SECOND / 1000}, {"s", SECOND}, {"m", 60 * SECOND}, {"h", 3600 * SECOND}};
    double total = 0;
    for (const char *first = text; *text;) {
        const char *start = text;
        double number = parse_decimal(&text);
        if (start == first && !*text)
            return number * SECOND;
        size_t u = 0;
        while (u < LENGTH(units) && strncmp(text, units[u].name, strlen(units[u].name)))
            u++;
        if (text == start || u == LENGTH(units))
            return -1;
        total += number * units[u].length;
        text += strlen(units[u].name);
    }
    return total;
}

static int64_t read_interval(void) {
    const char *name = "GOMON_INTERVAL", *text = variable(name);
    if (!text)
        return 0;
    double interval = parse_duration(text) + 0.5;
    if (interval < SHORTEST_INTERVAL || interval > LONGEST_INTERVAL)
        reject(name, "a time from 10ms to 10000h, such as 10s or 1m30s");
    else if (settings.every)
        reject(name, "either this or GOMON_EVERY, not both");
    else
        return interval;
    return 0;
}

static bool read_compact(void) {
    const char *format = variable("GOMON_FORMAT");
    if (format && (!strcmp(format, "compact") || !strcmp(format, "ompi")))
        return !strcmp(format, "compact");
    if (format)
        reject("GOMON_FORMAT", "ompi or compact");
    return run.size > LARGEST_FULL_FORMAT;
}

static char *absolute(const char *path) {
    char *directory = *path == '/' ? NULL : getcwd(NULL, 0);
    char *result = directory ? formatted("%s/%s", directory, path) : strdup(path);
    free(directory);
    return result;
}

/* Returns the prefix that Open MPI's flags ask for, if any. As in Open MPI, a
 * value above the last that has a meaning means the same. */
static const char *read_ompi_flags(bool output_too) {
    enum { OFF, FOLDED, SEPARATE, FILES = 3 };
    int64_t enable = read_number(OMPI_ENABLE, OFF, INT32_MAX, SEPARATE, "0, 1 or 2");
    settings.folded = enable == FOLDED;
    if (!output_too)
        return NULL;
    settings.disabled = enable == OFF;
    int64_t output = read_number(OMPI_ENABLE "_output", OFF, INT32_MAX, FILES, "1, 2 or 3");
    settings.stream = output < FILES ? output : 0;
    return variable("OMPI_MCA_pml_monitoring_filename");
}

bool settings_replace_ompi_monitor(void) { return variable(OMPI_ENABLE) && !variable("GOMON_OUTPUT"); }

bool settings_read(void) {
    const char *own_prefix = variable("GOMON_OUTPUT"), *ompi_prefix = read_ompi_flags(!own_prefix);
    const char *prefix = own_prefix ? own_prefix : ompi_prefix ? ompi_prefix : "prof/";
    const char *live_dir = variable("GOMON_LIVE_DIR");
    settings.live_dir = live_dir ? absolute(live_dir) : NULL;
    settings.compact = read_compact();
    settings.hook_pml = read_number("GOMON_PML", 0, 1, 1, "0 or 1");
    settings.every = read_number("GOMON_EVERY", 1, LARGEST_NUMBER, 0, "a positive whole number");
    settings.interval = read_interval();
    settings.output = formatted("%s%s", prefix, *file_name(prefix) ? "" : "output");
    return settings.output && (settings.output_path = absolute(settings.output));
}
