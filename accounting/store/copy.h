/* Copies a whole store, of either kind, into one of either kind. It takes whatever tables and
 * columns it finds. */
#ifndef MPIACCT_STORE_COPY_H
#define MPIACCT_STORE_COPY_H

#include "accounting/store/store.h"

struct copy_progress {
    /* Called now and then, with done rising to 1. The second half is the check. May be NULL. */
    void (*tell)(void *context, double done);
    void *context;
};

struct copy_result {
    uint64_t jobs;
    uint64_t rows;
    bool was_there; /* the target held just these rows already */
};

/* Copies from as it is at one moment, reads the copy back and compares the two. to must be empty or
 * hold a copy that was cut short, which is replaced. Nobody else can use to until this succeeds. */
bool store_copy(struct store *from, struct store *to, const struct copy_progress *progress,
                struct copy_result *result, struct error *error);

#endif
