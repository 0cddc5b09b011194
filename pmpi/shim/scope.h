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

/* The scope of the object and what it needs, if that has the function name. */
bool scope_within(const struct object *object, const char *name, struct library *library);

/* Where the code in object, which may be NULL, gets the function from: the global scope (RTLD_NEXT)
 * as it was when the object was loaded, else that of the module that it came with, else the global
 * scope of today. Returns false if none has it. */
bool scope_of(const struct object *object, const char *name, struct library *library);

/* The first loaded object's scope that has the function, and of which likely is true unless that
 * is NULL. */
bool scope_guess(const char *name, bool (*likely)(const struct library *library),
                 struct library *library);

/* A scope from those three keeps its objects loaded until it is released. */
void scope_release(const struct library *library);

/* Keeps our failed look-ups from the program's next dlerror. */
void scope_forget_errors(void);

#endif
