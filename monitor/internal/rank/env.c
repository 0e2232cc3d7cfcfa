#include "env.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "warn.h"

void env_reject(const char *name, const char *expected) {
    warn_for_job("ignoring %s=%s: expected %s", name, env_text(name), expected);
}

int64_t env_number(const char *name, int64_t least, int64_t most, int64_t fallback, const char *expected) {
    const char *text = env_text(name);
    if (!text)
        return fallback;
    char *end;
    int64_t number = strtoll(text, &end, 10);
    if (!*end && number >= least && number <= most)
        return number;
    env_reject(name, expected);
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

double parse_duration(const char *text) {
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
