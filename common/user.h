/* Giving up root. */
#ifndef MPIACCT_COMMON_USER_H
#define MPIACCT_COMMON_USER_H

#include <stdbool.h>
#include <sys/types.h>

/* Becomes that user for good, with its groups. Sets errno on failure. */
bool user_become(uid_t uid);

#endif
