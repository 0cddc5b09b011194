/* Makes the MPI library's own symbols lead to the wrappers. So we count those who ask the library
 * itself for a function, as ctypes, RTLD_DEEPBIND and some tools do.
 *
 * If the library came by dlopen, the shim then takes its symbols away, and leaves the binding to
 * the loader. Each module gets the MPI, stand-in or tool that it would have got without us. */
#ifndef MPIACCT_PMPI_SHIM_HANDOVER_H
#define MPIACCT_PMPI_SHIM_HANDOVER_H

#include "pmpi/backend.h"
#include "pmpi/objects.h"

/* backend is bound to the library, or NULL. has_tool says that another tool comes before the
 * library. Returns whether the shim has stepped aside. */
bool handover(const struct object *library, const struct backend *backend, bool has_tool);

/* Binds the references that one object has to the shim as if that were not there. */
void handover_object(const struct object *object);

#endif
