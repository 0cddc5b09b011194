/* The union of lists of CPUs, such as "0-3,8". */
#ifndef MPIACCT_REPORT_CPUS_H
#define MPIACCT_REPORT_CPUS_H

#include <stdint.h>

enum { MOST_CPUS = 8192 }; /* Linux's own limit */

/* All zero is the empty set. */
struct cpus {
    uint8_t bits[MOST_CPUS / 8];
};

/* Stops at whatever is not such a list. */
void cpus_add(struct cpus *cpus, const char *list);

unsigned cpus_count(const struct cpus *cpus);

/* Free the list with g_free. */
char *cpus_list(const struct cpus *cpus);

#endif
