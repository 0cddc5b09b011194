/* The environment that gets the shim into a process and all its children. */
#ifndef MPIACCT_NODE_PRELOAD_H
#define MPIACCT_NODE_PRELOAD_H

#include <stdbool.h>

struct environment {
    const char *(*get)(void *context, const char *name);
    void (*set)(void *context, const char *name, const char *value); /* NULL unsets */
    void *context;
};

struct preload {
    const char *shim;
    const char *library_dir; /* these two are for containers to see */
    const char *socket_dir;
};

/* Adds our items to LD_PRELOAD and the like, once, or takes them out. */
void preload_set(const struct environment *environment, const struct preload *preload, bool on);

#endif
