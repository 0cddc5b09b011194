/* Takes a handle that is about to be freed out of a table. Open MPI's handles are addresses on the
 * heap, which may never come again, so the table is swept unless another thread may be reading it.
 */
#ifndef MPIACCT_PMPI_BACKEND_FORGET_H
#define MPIACCT_PMPI_BACKEND_FORGET_H

#include "pmpi/backend/table.h"

/* release must make the value all zero, and not call MPI. Returns whether there was one. */
bool forget_handle(struct table *table, uintptr_t handle, void (*release)(void *value));

/* Such a release, for a value that points to the heap or is NULL. */
void forget_pointer(void *value);

/* Call in a new thread, when its state is listed and before it reads a table. */
void forget_admit_thread(void);

#endif
