/* How rows are laid out, and sacct's options for that. */
#ifndef MPIACCT_CLI_STYLE_H
#define MPIACCT_CLI_STYLE_H

#include "accounting/cli/flags.h"

enum layout { LAYOUT_TABLE, LAYOUT_PARSABLE, LAYOUT_PARSABLE2, LAYOUT_CSV, LAYOUT_JSON };

struct style {
    enum layout layout;
    bool no_header;
    bool no_convert;
    int unit;              /* as in struct value; it overrules no_convert */
    const char *delimiter; /* NULL for "|" */
};

/* Their settings are a struct style. */
extern const struct flag style_flags[];

#endif
