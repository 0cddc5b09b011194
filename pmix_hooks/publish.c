#include "pmix_hooks/publish.h"

#include <stdlib.h>
#include <string.h>

#include "pmix_hooks/route.h"

bool pmix_publish(void *ledger, size_t size)
{
    const char *const nspace = getenv("PMIX_NAMESPACE");

    if (!nspace || strncmp(nspace, SLURM_NAMESPACE_PREFIX, strlen(SLURM_NAMESPACE_PREFIX)) != 0)
        return false;
    void *const library = route_open();
    if (!library)
        return false;

    /* The server keeps a value of this scope for itself; one of PMIX_LOCAL it cannot read. */
    const pmix_key_t key = ROUTE_KEY;
    pmix_value_t value = {.type = PMIX_BYTE_OBJECT, .data.bo = {.bytes = ledger, .size = size}};
    const bool published =
        ROUTE_FUNCTION(library, PMIx_Put)(PMIX_REMOTE, key, &value) == PMIX_SUCCESS &&
        ROUTE_FUNCTION(library, PMIx_Commit)() == PMIX_SUCCESS;
    dlclose(library);
    return published;
}
