/* The environment that a program is about to be given, which may be NULL. */
#ifndef MPIACCT_PMPI_SHIM_ENVIRONMENT_H
#define MPIACCT_PMPI_SHIM_ENVIRONMENT_H

#include <stdbool.h>
#include <string.h>

/* The first entry that starts with prefix, or NULL. */
static inline char *environment_find(char *const *environment, const char *prefix)
{
    for (; environment && *environment; environment++)
        if (strncmp(*environment, prefix, strlen(prefix)) == 0)
            return *environment;
    return NULL;
}

static inline bool environment_has_shim(char *const *environment)
{
    const char *const preload = environment_find(environment, "LD_PRELOAD=");
    return preload && strstr(preload, "libmpiacct.so");
}

#endif
