#include "pmix_hooks/fetch.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "pmix_hooks/route.h"

void *pmix_fetch(uint32_t job, uint32_t step, uint32_t rank, size_t *size)
{
    void *const library = route_open();
    if (!library)
        return NULL;

    /* PMIX_OPTIONAL keeps the server from asking other nodes, or waiting for the value. */
    const pmix_info_t optional = {.key = PMIX_OPTIONAL,
                                  .value = {.type = PMIX_BOOL, .data.flag = true}};
    const pmix_key_t key = ROUTE_KEY;
    pmix_proc_t process = {.rank = rank};
    pmix_value_t *value = NULL;
    void *bytes = NULL;

    snprintf(process.nspace, sizeof process.nspace, SLURM_NAMESPACE_PREFIX "%" PRIu32 ".%" PRIu32,
             job, step);
    if (ROUTE_FUNCTION(library, PMIx_Get)(&process, key, &optional, 1, &value) == PMIX_SUCCESS &&
        value && value->type == PMIX_BYTE_OBJECT) {
        bytes = value->data.bo.bytes;
        *size = value->data.bo.size;
    } else if (value) {
        /* The job has put something else there. PMIx exports this only from 4.2 on. */
        void (*const destruct)(pmix_value_t *) = dlsym(library, "PMIx_Value_destruct");
        if (destruct)
            destruct(value);
    }
    free(value);
    dlclose(library);
    return bytes;
}
