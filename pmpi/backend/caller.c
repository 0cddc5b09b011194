#include "pmpi/backend/caller.h"

#include <fnmatch.h>
#include <string.h>

#include "pmpi/backend/abi.h"
#include "pmpi/objects.h"

static struct object_memo library_parts;

/* The library is the object that has MPI's functions, and Open MPI's plugins. Its language
 * bindings are not: they call for the program. */
static bool in_library(uintptr_t address)
{
    struct object object;
    bool verdict;

    if (memo_recall(&library_parts, address, &verdict))
        return verdict;
    if (!object_at(address, &object))
        return false;
    verdict = object_has(&object, (uintptr_t)real.MPI_Get_library_version) ||
              fnmatch("*/mca_*.so", object.path, 0) == 0 ||
              fnmatch("*/libmca_*.so*", object.path, 0) == 0;
    memo_keep(&library_parts, &object, verdict);
    return verdict;
}

/* A callback that ends in a tail call to MPI also returns to the library. But the library calls
 * a callback through a register, and an MPI function by its name: through the PLT or the GOT. */
static bool follows_call_by_name(uintptr_t return_address)
{
    const uint8_t *const code =
        (const uint8_t *)return_address; // NOLINT(performance-no-int-to-ptr)
    int32_t word;

    memcpy(&word, code - sizeof word, sizeof word);
#if defined(__x86_64__)
    const bool relative = code[-5] == 0xe8 || (code[-6] == 0xff && code[-5] == 0x15);
    return relative && in_library(return_address + (uintptr_t)(intptr_t)word);
#else
    return (uint32_t)word >> 26 == 0x25; /* BL */
#endif
}

bool caller_is_library(uintptr_t return_address)
{
    return in_library(return_address) && follows_call_by_name(return_address);
}
