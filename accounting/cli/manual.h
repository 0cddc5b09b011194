/* Writes one description either as the text of --help or as the body of a man page. */
#ifndef MPIACCT_CLI_MANUAL_H
#define MPIACCT_CLI_MANUAL_H

#include <stdbool.h>
#include <stdio.h>

struct manual {
    FILE *file;
    bool roff;
};

/* Leaves the manual in its description. usage may be NULL. */
void manual_begin(const struct manual *manual, const char *name, const char *summary,
                  const char *usage);
void manual_section(const struct manual *manual, const char *title);

/* All texts are plain. They are wrapped here, but for code, whose lines are kept. */
void manual_text(const struct manual *manual, const char *text);
void manual_item(const struct manual *manual, const char *term, const char *text);
void manual_code(const struct manual *manual, const char *lines);

#endif
