/* Changes what the loader has set up: the values of an object's symbols, and where its references
 * lead. A system may forbid that, and then nothing changes. */
#ifndef MPIACCT_PMPI_SHIM_PATCH_H
#define MPIACCT_PMPI_SHIM_PATCH_H

#include "pmpi/shim/symbols.h"

bool is_mpi_name(const char *name);

/* Lets edit change a copy of the symbols of the object at address, and puts that in their place.
 * Returns whether both have succeeded. */
bool patch_symbols(uintptr_t address,
                   bool (*edit)(const struct symbols *symbols, ElfW(Sym) * copy,
                                const void *context),
                   const void *context);

/* Takes the MPI symbols for which wanted is true, or all if it is NULL, out of the shim, so that
 * the loader no longer finds them. */
bool patch_withdraw(bool (*wanted)(const char *name, const void *context), const void *context);

/* Asks divert about each of the object's references to an MPI function that leads into the shim.
 * If that returns true, the reference leads to *target from now on. */
void patch_references(const struct object *object,
                      bool (*divert)(const struct object *object, const ElfW(Sym) * symbol,
                                     const char *name, void **target));

#endif
