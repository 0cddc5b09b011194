/* Makes the MPI library's own symbols lead to the wrappers. So we count those who ask the library
 * itself for a function, as ctypes and some tools do. A library that came with the program, and
 * has no such tool before it, is left alone.
 *
 * If the library is not global, the shim then takes its symbols away, and leaves the binding to the
 * loader. Each module gets the MPI, the stand-in or the tool that it would have got without us. */
#ifndef MPIACCT_PMPI_SHIM_HANDOVER_H
#define MPIACCT_PMPI_SHIM_HANDOVER_H

#include "pmpi/backend.h"
#include "pmpi/objects.h"

/* object is the library, and backend is bound to it, or NULL. Returns whether the shim has stepped
 * aside. */
bool handover(const struct library *library, const struct object *object,
              const struct backend *backend);

/* Binds the references that one object has to the shim as if that were not there. */
void handover_object(const struct object *object);

#endif
