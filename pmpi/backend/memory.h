#ifndef MPIACCT_PMPI_BACKEND_MEMORY_H
#define MPIACCT_PMPI_BACKEND_MEMORY_H

#include <stddef.h>
#include <sys/mman.h>

/* Zeroed memory whose pages cost nothing until they are written, or NULL. */
static inline void *memory_map(size_t size)
{
    void *const memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

#endif
