/* Directories whose contents root acts on. */
#ifndef MPIACCT_COMMON_DIRECTORY_H
#define MPIACCT_COMMON_DIRECTORY_H

#include <stdbool.h>

/* Whether path is there, belongs to root or to us, and is writable by nobody else. A symbolic link
 * of that name must have such an owner too. */
bool directory_is_safe(const char *path);

#endif
