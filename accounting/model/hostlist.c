#include "accounting/model/hostlist.h"

#include <glib.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BRACKETS = 8, MOST_DIGITS = 18 };

/* One pair of brackets while it is counted through. */
struct counter {
    const char *start; /* after the "[" */
    const char *next;  /* the "," or "]" after the current range */
    uint64_t number;
    uint64_t last;
    int digits;
};

static bool read_number(const char **text, uint64_t *number)
{
    const size_t digits = strspn(*text, G_CSET_DIGITS);

    *number = strtoull(*text, NULL, 10);
    *text += digits;
    return digits > 0 && digits <= MOST_DIGITS;
}

static bool enter_range(struct counter *counter, const char *range)
{
    counter->next = range;
    if (!read_number(&counter->next, &counter->number))
        return false;
    counter->digits = (int)(counter->next - range);
    counter->last = counter->number;
    if (*counter->next == '-') {
        counter->next++;
        if (!read_number(&counter->next, &counter->last))
            return false;
    }
    return counter->number <= counter->last && (*counter->next == ',' || *counter->next == ']');
}

/* A name with brackets, which count like the wheels of an odometer. */
struct pattern {
    const char *start;
    const char *end;
    struct counter counters[MOST_BRACKETS];
    size_t count;
};

static bool read_pattern(const char *text, struct pattern *pattern)
{
    pattern->start = text;
    pattern->count = 0;
    while (*(text += strcspn(text, "[],")) == '[') {
        if (pattern->count == MOST_BRACKETS)
            return false;
        struct counter *const counter = &pattern->counters[pattern->count++];
        for (counter->start = text + 1; *text != ']'; text = counter->next)
            if (!enter_range(counter, text + 1))
                return false;
        enter_range(counter, counter->start);
        text++;
    }
    pattern->end = text;
    return *text != ']';
}

static void spell(const struct pattern *pattern, GString *name)
{
    const char *text = pattern->start;

    g_string_truncate(name, 0);
    for (size_t i = 0; i < pattern->count; i++) {
        const struct counter *const counter = &pattern->counters[i];
        g_string_append_len(name, text, counter->start - 1 - text);
        g_string_append_printf(name, "%0*" PRIu64, counter->digits, counter->number);
        text = strchr(counter->next, ']') + 1;
    }
    g_string_append_len(name, text, pattern->end - text);
}

static bool advance(struct pattern *pattern)
{
    for (size_t i = pattern->count; i > 0; i--) {
        struct counter *const counter = &pattern->counters[i - 1];
        if (counter->number++ < counter->last)
            return true;
        if (*counter->next == ',')
            return enter_range(counter, counter->next + 1);
        enter_range(counter, counter->start);
    }
    return false;
}

bool hostlist_each(const char *list, hostlist_visitor *visit, void *context)
{
    g_autoptr(GString) name = g_string_new("");
    struct pattern pattern = {0};

    for (; *(list += strspn(list, ", ")); list = pattern.end) {
        if (!read_pattern(list, &pattern))
            return false;
        do {
            spell(&pattern, name);
            if (!visit(g_strchomp(name->str), context))
                return false;
        } while (advance(&pattern));
    }
    return true;
}
