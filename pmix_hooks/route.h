/* What both ends of the PMIx route agree on. */
#ifndef MPIACCT_PMIX_HOOKS_ROUTE_H
#define MPIACCT_PMIX_HOOKS_ROUTE_H

#include <dlfcn.h>
#include <pmix.h>

#define ROUTE_KEY "mpiacct.ledger"
#define SLURM_NAMESPACE_PREFIX "slurm.pmix."

/* Sites install several PMIx libraries, so we link to none and use the one that is loaded, if it
 * is running. The calls and structures that we use are the same from PMIx 2 on. */
static inline void *route_open(void)
{
    void *const library = dlopen("libpmix.so.2", RTLD_LAZY | RTLD_NOLOAD);
    int (*const initialized)(void) = library ? dlsym(library, "PMIx_Initialized") : NULL;

    if (initialized && initialized())
        return library;
    if (library)
        dlclose(library);
    return NULL;
}

#define ROUTE_FUNCTION(library, name) ((__typeof__(name) *)dlsym(library, #name))

#endif
