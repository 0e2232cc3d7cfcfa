/* What the user asked for in the environment. docs/settings.md lists it. */
#ifndef GOMON_SETTINGS_H
#define GOMON_SETTINGS_H

#include "base.h"

struct settings {
    char *output;      /* the whole-run prefix as given */
    char *output_path; /* the same, made absolute, in case the program changes directory */
    char *live_dir;    /* absolute, or NULL */
    bool compact;
};

extern HIDDEN struct settings settings;

/* A wrong value gets a warning and the default. False when memory runs out. */
bool settings_read(void);

#endif
