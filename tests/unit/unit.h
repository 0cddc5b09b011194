/* cmocka, the headers that it wants first, and seeded random numbers. */
#ifndef MPIACCT_TESTS_UNIT_H
#define MPIACCT_TESTS_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#undef fail /* cmocka's; common/error.h has ours */

#define TEST(name) static void name(void **state __attribute__((unused)))

static inline uint64_t random_below(uint64_t *seed, uint64_t bound)
{
    *seed = *seed * UINT64_C(2862933555777941757) + UINT64_C(3037000493);
    return (uint64_t)((__uint128_t)*seed * bound >> 64);
}

#endif
