/* AddressSanitizer ends a program in which any library comes before its own, unless it is given
 * ASAN_OPTION. The step's ASAN_OPTIONS has that, but a job may set the variable for itself. */
#ifndef MPIACCT_PMPI_SHIM_ASAN_H
#define MPIACCT_PMPI_SHIM_ASAN_H

#include <stddef.h>

/* How many pointers' worth of room asan_amend needs. It is 1 if there is nothing to amend. */
size_t asan_room(char *const *environment);

/* The environment, or a copy of it in room in which ASAN_OPTIONS has our option again. */
char *const *asan_amend(char *const *environment, char **room, size_t size);

#endif
