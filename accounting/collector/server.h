/* The collector's port and event loop. */
#ifndef MPIACCT_COLLECTOR_SERVER_H
#define MPIACCT_COLLECTOR_SERVER_H

#include "common/config.h"

/* Returns a socket that listens on the port on every address, or -1. */
int server_listen(uint32_t port, struct error *error);

/* Takes over that socket, and serves until SIGTERM or SIGINT. SIGHUP reloads the settings. */
bool server_run(int fd, const struct config *config, struct error *error);

#endif
