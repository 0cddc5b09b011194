#include "accounting/node/preload.h"

#include <stdlib.h>
#include <string.h>

#define SEPARATORS ": "

char *preload_edit(const char *preload, const char *shim, bool with_shim)
{
    const char *rest = preload ? preload : "";
    char *const edited = calloc(1, strlen(rest) + strlen(shim) + sizeof ":");
    char *end = edited;

    if (!edited)
        return NULL;
    while (*(rest += strspn(rest, SEPARATORS))) {
        const size_t length = strcspn(rest, SEPARATORS);
        if (length != strlen(shim) || strncmp(rest, shim, length) != 0)
            end = mempcpy(stpcpy(end, end > edited ? ":" : ""), rest, length);
        rest += length;
    }
    if (with_shim)
        stpcpy(stpcpy(end, end > edited ? ":" : ""), shim);
    return edited;
}
