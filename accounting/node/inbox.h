/* The socket on which a step's processes send their notices. */
#ifndef MPIACCT_NODE_INBOX_H
#define MPIACCT_NODE_INBOX_H

#include <sys/types.h>

#include "common/error.h"
#include "common/notice.h"

struct letter {
    struct notice notice; /* with its note terminated */
    pid_t pid;            /* the sender, by the kernel's word; 0 if this is no notice */
    int fd;               /* for the caller to close, or -1 */
};

/* Makes a socket that only uid, and root, can write to. Returns its descriptor, or -1. */
int inbox_open(const char *path, uid_t uid, struct error *error);

/* Takes the next datagram, or returns false if there is none. */
bool inbox_take(int inbox, struct letter *letter);

#endif
