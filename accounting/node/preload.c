#include "accounting/node/preload.h"

#include <stdlib.h>
#include <string.h>

#include "common/notice.h"

#define SEPARATORS ": "

char *preload_edit(const char *preload, bool with_shim)
{
    const char *rest = preload ? preload : "";
    char *const edited = calloc(1, strlen(rest) + sizeof ":" SHIM_PATH);
    char *end = edited;

    if (!edited)
        return NULL;
    while (*(rest += strspn(rest, SEPARATORS))) {
        const size_t length = strcspn(rest, SEPARATORS);
        if (length != strlen(SHIM_PATH) || strncmp(rest, SHIM_PATH, length) != 0)
            end = mempcpy(stpcpy(end, end > edited ? ":" : ""), rest, length);
        rest += length;
    }
    if (with_shim)
        stpcpy(stpcpy(end, end > edited ? ":" : ""), SHIM_PATH);
    return edited;
}
