/* The value of one field in one row, and how it is written. */
#ifndef MPIACCT_CLI_VALUE_H
#define MPIACCT_CLI_VALUE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum value_kind {
    VALUE_TEXT,     /* text */
    VALUE_COUNT,    /* number */
    VALUE_BYTES,    /* number */
    VALUE_FLAG,     /* number */
    VALUE_DATE,     /* number: seconds since 1970 */
    VALUE_ELAPSED,  /* number: seconds, written like sacct's Elapsed */
    VALUE_DURATION, /* number: microseconds, written like sacct's TotalCPU */
    VALUE_SECONDS,  /* number: microseconds, written as seconds with decimals */
    VALUE_SPAN,     /* number: nanoseconds, written with the unit that fits */
    VALUE_PERCENT,  /* real */
    VALUE_RATIO,    /* real */
    VALUE_HUGE,     /* real, and in buffer its digits: a count or bytes past 64 bits */
};

struct value {
    enum value_kind kind;
    uint64_t number;
    double real;
    const char *text;
    int unit;        /* for bytes: the power of 1024 to write them in, or 0 for the one that fits */
    char buffer[64]; /* for a text that has no other home */
};

/* These return whether the value is known, which an empty text is not. */
static inline bool value_set_text(struct value *value, const char *text)
{
    value->text = text;
    return text && *text;
}

static inline bool value_set_number(struct value *value, bool known, uint64_t number)
{
    value->number = number;
    return known;
}

/* Appends the value. With convert, bytes and spans get a unit. In a text, \xNN stands for each byte
 * of a control character or of invalid UTF-8. */
void value_append(GString *line, const struct value *value, bool convert);

/* A user's text as value_append writes it. Free it with g_free. */
char *value_printable(const char *text);

/* Appends it as JSON in which no character can act on a terminal. Times are seconds. */
void value_append_json(GString *line, const struct value *value);

#endif
