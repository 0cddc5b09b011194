/* How the objects came to be loaded, which decides what their references were bound to. */
#ifndef MPIACCT_PMPI_SHIM_LOADING_H
#define MPIACCT_PMPI_SHIM_LOADING_H

#include "pmpi/objects.h"

/* Whether the object at address was there before any dlopen. */
bool came_with_program(uintptr_t address);

/* Whether the object at one address was loaded before that at the other. */
bool loaded_before(uintptr_t address, uintptr_t other);

/* From now on those two take an address in the back end for the library, whose symbols lead there.
 */
void loaded_as(uintptr_t backend, uintptr_t library);

/* The executable, or the module that was given to dlopen, which brought this object in. */
struct object loaded_by(const struct object *object);

#endif
