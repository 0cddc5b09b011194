/* The connections of nodes and commands.
 *
 * The event loop does all reading, so a slow or idle client costs only its descriptor. Whatever
 * may wait (munge, the store, a reader) is done by threads: a connection belongs to the loop or to
 * one thread at a time. */
#ifndef MPIACCT_COLLECTOR_CLIENTS_H
#define MPIACCT_COLLECTOR_CLIENTS_H

#include <sys/socket.h>

#include "accounting/collector/helper.h"

struct clients;

/* Opens the store. helper may be NULL. */
struct clients *clients_create(struct event_base *loop, const struct config *config,
                               const struct helper *helper, size_t most, struct error *error);

/* For the requests from now on. Earlier ones, and the writer, go on using the earlier settings. */
void clients_configure(struct clients *clients, const struct config *config);

/* Call it after the loop has stopped. Records that reached the writer are stored and answered. */
void clients_destroy(struct clients *clients);

/* Takes over a socket that does not block. If there are too many, closes one of those who have
 * the most. */
void clients_accept(struct clients *clients, int fd, const struct sockaddr *address,
                    socklen_t size);

#endif
