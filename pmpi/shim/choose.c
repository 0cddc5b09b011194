#include "pmpi/shim/choose.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "pmpi/shim/scope.h"

#define QUOTE(text) #text
#define NAME_OF(symbol) QUOTE(symbol)

struct candidate {
    void *handle;
    const struct backend *backend;
    unsigned fit;
};

static void consider(const char *path, const struct library *library, struct candidate *best)
{
    struct candidate next = {.handle = dlopen(path, RTLD_NOW | RTLD_LOCAL)};

    if (!next.handle)
        return;
    next.backend = dlsym(next.handle, NAME_OF(BACKEND_SYMBOL));
    next.fit = next.backend ? next.backend->fit(library) : 0;
    void *const loser = next.fit > best->fit ? best->handle : next.handle;
    if (next.fit > best->fit)
        *best = next;
    if (loser)
        dlclose(loser);
}

const struct backend *choose_backend(const struct library *library)
{
    struct candidate best = {0};
    struct object shim;
    char path[PATH_MAX];

    if (!object_at((uintptr_t)choose_backend, &shim) || !strrchr(shim.path, '/'))
        return NULL;
    const int length = (int)(strrchr(shim.path, '/') - shim.path);
    snprintf(path, sizeof path, "%.*s", length, shim.path);
    DIR *const directory = opendir(path);
    if (!directory)
        return NULL;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (fnmatch("mpi-*.so", entry->d_name, 0) == 0) {
            snprintf(path, sizeof path, "%.*s/%s", length, shim.path, entry->d_name);
            consider(path, library, &best);
        }
    closedir(directory);
    return best.backend;
}
