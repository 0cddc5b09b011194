/* A command's options as a table, from which follow the parser, --help, the man page and the
 * words for completion. */
#ifndef MPIACCT_CLI_FLAGS_H
#define MPIACCT_CLI_FLAGS_H

#include <stddef.h>

#include "common/error.h"

struct flag;
struct manual;

/* One appearance of a flag on the command line. */
struct flag_use {
    const struct flag *flag;
    void *member;     /* the part of the settings that the flag's offset names */
    const char *text; /* its argument, or NULL */
};

typedef bool flag_action(const struct flag_use *use, struct error *error);

struct flag {    // NOLINT(clang-analyzer-optin.performance.Padding): rows read best in this order
    char letter; /* or 0 */
    const char *name;     /* or NULL */
    const char *argument; /* NULL, "FILE", or "[FILE]" if it may be left out */
    flag_action *apply;
    size_t offset;
    int value;        /* for the action */
    const char *help; /* NULL hides the flag, as for a second spelling */
};

/* These set a bool to true, a const char * to an argument that is not empty, and an int or enum
 * to the flag's value. */
flag_action flag_set_true, flag_set_text, flag_set_value;

/* Flags that several commands can share: offset is where the command keeps their settings. */
struct flag_group {
    const char *title;
    const struct flag *flags; /* ends with a row of zeros */
    size_t offset;
};

struct program {
    const char *name;
    const char *summary; /* for the man page's NAME */
    const char *usage;   /* what follows the name */
    const char *description;
    const struct flag_group *groups; /* ends with a row of zeros */
    const char *examples;            /* a command on each line */
    /* Adds sections after the options: see manual.h. May be NULL. */
    void (*describe_more)(struct manual *manual);
    bool single_dash;    /* -name is as good as --name */
    bool runs_a_command; /* the options end at the first operand */
};

/* Applies the options to settings, and sets *operands to the rest of argv, which ends with NULL.
 * With no operands, there must be no rest.
 * Every program also takes --help and --version, and -h and -V unless it has its own. Those print
 * and exit. --help=man prints the body of a man page, and --help=flags each flag on a line. */
bool flags_parse(const struct program *program, char **argv, void *settings, char ***operands,
                 struct error *error);

#endif
