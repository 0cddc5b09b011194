/* The words of --mpi-volume[=WORD,...]. */
#ifndef MPIACCT_COMMON_WORDS_H
#define MPIACCT_COMMON_WORDS_H

#include <stdint.h>

#include "common/error.h"

struct words {
    bool detail;   /* time every call, and keep each rank's function table */
    bool internal; /* count what the library sends inside collectives */
    bool quiet;    /* print no summary at the end */
    bool off;
    uint32_t interval; /* seconds between snapshots, or 0 */
};

/* Reads a comma-separated list, in any letter case. NULL is the empty list. */
bool words_parse(const char *list, struct words *words, struct error *error);

#endif
