#ifndef MPIACCT_NODE_PRELOAD_H
#define MPIACCT_NODE_PRELOAD_H

#include <stdbool.h>

/* A value of LD_PRELOAD, which may be NULL, with the shim once at its end or not at all. The user's
 * own libraries stay in front, where some must be. The caller frees the result; NULL means that
 * memory ran out. */
char *preload_edit(const char *preload, const char *shim, bool with_shim);

#endif
