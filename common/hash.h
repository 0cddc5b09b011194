/* FNV-1a, for code inside a rank, which has only libc. It does not resist an attacker. */
#ifndef MPIACCT_COMMON_HASH_H
#define MPIACCT_COMMON_HASH_H

#include <stddef.h>
#include <stdint.h>

#define HASH_SEED UINT64_C(0xcbf29ce484222325)

static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

#endif
