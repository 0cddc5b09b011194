/* Values as people type them. */
#ifndef MPIACCT_COMMON_TEXT_H
#define MPIACCT_COMMON_TEXT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Cuts the white space off both ends, in place, and returns the new start. */
char *text_trim(char *text);

/* Reads a whole decimal number of at most max. No sign or other text may go with it. */
bool text_to_number(const char *text, uint64_t max, uint64_t *number);

/* Copies the next item of a comma-separated list, trimmed and cut to size, and moves *list past
 * it. Empty items are skipped. Returns false at the list's end, or if *list is NULL. */
bool text_next_item(const char **list, char *item, size_t size);

/* Whether a comma-separated list, which may be NULL, has this item. */
bool text_list_has(const char *list, const char *wanted);

/* What follows a noun after this count: "s" or nothing. */
static inline const char *text_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
