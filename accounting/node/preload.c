#include "accounting/node/preload.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/notice.h"

/* The list less item, and then with item at its end if on. The rest stays as it was written. */
static char *edit_list(const char *list, const char *separators, const char *item, bool on)
{
    char *const edited = calloc(1, strlen(list) + 1 + strlen(item) + 1);
    char *end = edited;

    if (!edited)
        return NULL;
    while (*list) {
        const size_t gap = strspn(list, separators);
        const size_t length = strcspn(list + gap, separators);
        const size_t skipped = end == edited ? gap : 0;
        if (length != strlen(item) || strncmp(list + gap, item, length) != 0)
            end = mempcpy(end, list + skipped, gap + length - skipped);
        list += gap + length;
    }
    if (on && end > edited)
        *end++ = *separators;
    if (on)
        stpcpy(end, item);
    return edited;
}

static void edit(const struct environment *environment, const char *name, const char *separators,
                 const char *item, bool on)
{
    const char *const before = environment->get(environment->context, name);
    char *const after = edit_list(before ? before : "", separators, item, on);

    if (after && (on || (before && strstr(before, item))))
        environment->set(environment->context, name, *after ? after : NULL);
    free(after);
}

/* Not APPTAINER_BIND: a script that sets that would undo ours, and ours would make Apptainer
 * ignore a script's SINGULARITY_BIND. Apptainer is quiet about the older name only while both have
 * the same value, and it fails on a directory that does not exist. */
static void show_to_containers(const struct environment *environment, const char *directory,
                               bool on)
{
    const char *const own = environment->get(environment->context, "APPTAINER_MOUNT");
    const char *const older = environment->get(environment->context, "SINGULARITY_MOUNT");
    const bool wanted = on && access(directory, X_OK) == 0 && !strpbrk(directory, ",\"\n");
    char mount[3 * PATH_MAX];

    snprintf(mount, sizeof mount, "type=bind,src=%s,dst=%s", directory, directory);
    if (own || !older)
        edit(environment, "APPTAINER_MOUNT", "\n", mount, wanted);
    if (older || !own)
        edit(environment, "SINGULARITY_MOUNT", "\n", mount, wanted);
}

/* The shim follows the user's libraries, so that another tool's calls reach it, but must come
 * before an MPI library that is itself preloaded. */
static void set_shim(const struct environment *environment, const char *shim, bool on)
{
    edit(environment, "LD_PRELOAD", ": ", shim, false);
    const char *const list = environment->get(environment->context, "LD_PRELOAD");
    const char *mpi = list ? strstr(list, "libmpi") : NULL;
    char *edited;

    while (mpi && mpi > list && !strchr(": ", mpi[-1]))
        mpi--;
    if (on && !mpi) {
        edit(environment, "LD_PRELOAD", ": ", shim, true);
    } else if (on && asprintf(&edited, "%.*s%s:%s", (int)(mpi - list), list, shim, mpi) >= 0) {
        environment->set(environment->context, "LD_PRELOAD", edited);
        free(edited);
    }
}

void preload_set(const struct environment *environment, const struct preload *preload, bool on)
{
    set_shim(environment, preload->shim, on);
    edit(environment, "ASAN_OPTIONS", ":", ASAN_OPTION, on);
    show_to_containers(environment, preload->library_dir, on);
    show_to_containers(environment, preload->socket_dir, on);
}
