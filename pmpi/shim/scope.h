/* Finds what a symbol would mean to the program if the shim were not there. */
#ifndef MPIACCT_PMPI_SHIM_SCOPE_H
#define MPIACCT_PMPI_SHIM_SCOPE_H

#include <dlfcn.h>

#include "pmpi/backend.h"
#include "pmpi/objects.h"

/* Before glibc 2.34 these are in libdl, which a bystander may not have loaded. */
#pragma weak dlclose
#pragma weak dlerror
#pragma weak dlopen
#pragma weak dlsym

/* The global scope, from the shim on. */
struct library scope_after_shim(void);

/* The first definition of name after the shim, in its default version. Before glibc 2.36, dlsym
 * with RTLD_NEXT gives the oldest. */
void *scope_next(const char *name);

/* Where the code in caller, which may be NULL, gets the function name from: the global scope
 * (RTLD_NEXT), else its own dependencies, else any library that is loaded. The scope stays valid
 * for good. Returns false if no library has the function. */
bool scope_find(const char *name, const struct object *caller, struct library *library);

/* Keeps our failed look-ups from the program's next dlerror. */
void scope_forget_errors(void);

#endif
