#include "accounting/report/functions.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = 48 };

/* Sorted, and without MPI_ and _c. */
static const char stems[][NAME_SIZE] = {
#include "accounting/report/stems.inc"
};

static int compare(const void *a, const void *b)
{
    return strcmp(a, b);
}

const char *function_or_other(const char *name)
{
    char stem[NAME_SIZE] = "";

    if (g_str_has_prefix(name, "MPI_") || g_str_has_prefix(name, "MPIX_"))
        g_strlcpy(stem, strchr(name, '_') + 1, sizeof stem);
    if (g_str_has_suffix(stem, "_c"))
        stem[strlen(stem) - strlen("_c")] = '\0';
    return bsearch(stem, stems, G_N_ELEMENTS(stems), NAME_SIZE, compare) ? name : "(other)";
}
