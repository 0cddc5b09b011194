#ifndef MPIACCT_PMPI_MEMORY_H
#define MPIACCT_PMPI_MEMORY_H

#include <stddef.h>
#include <sys/mman.h>

/* Present in a program that was built with LeakSanitizer. */
void __lsan_register_root_region(const void *start, size_t size) __attribute__((weak));

/* Zeroed memory whose pages cost nothing until they are written, or NULL. */
static inline void *memory_map(size_t size)
{
    void *const memory =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        return NULL;
    /* Or it would fail the program for what only this memory points to. */
    if (__lsan_register_root_region)
        __lsan_register_root_region(memory, size);
    return memory;
}

#endif
