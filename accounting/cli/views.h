/* The views of mpiacct, and the fields that each has unless -o names others. */
#ifndef MPIACCT_CLI_VIEWS_H
#define MPIACCT_CLI_VIEWS_H

#include "accounting/cli/group.h"

enum preset {
    PRESET_DEFAULT,
    PRESET_BRIEF,
    PRESET_TIMES,
    PRESET_TRAFFIC,
    PRESET_LONG,
    PRESET_COUNT
};

struct view_info {
    const char *name;      /* of the list in JSON */
    group_view *print;     /* NULL for the view of jobs */
    const char *why_empty; /* though there are jobs */
    /* All but the long one fit 80 columns. If that is NULL, struct field says what it has. */
    const char *formats[PRESET_COUNT];
};

extern const struct view_info view_info[VIEW_COUNT];

/* The view that two options give together, such as --calls --ranks, or VIEW_COUNT if none. */
enum view views_combine(enum view a, enum view b);

#endif
