#include "accounting/wire/link.h"

#include <errno.h>
#include <limits.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/text.h"

struct link {
    const struct config *config;
    int fd;
    char host[NI_MAXHOST];
    uint8_t *body;
};

static bool await(int fd, short events, uint64_t deadline)
{
    struct pollfd watched = {.fd = fd, .events = events};
    int ready;

    do {
        const uint64_t ms = (elapsed(monotonic_ns(), deadline) + NS_PER_MS - 1) / NS_PER_MS;
        ready = poll(&watched, 1, ms > INT_MAX ? INT_MAX : (int)ms);
    } while (ready < 0 && errno == EINTR);
    if (ready == 0)
        errno = ETIMEDOUT;
    return ready > 0;
}

static int connect_address(const struct addrinfo *address, uint64_t deadline)
{
    const int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    const int on = 1;
    int status = 0;
    socklen_t size = sizeof status;

    if (fd < 0)
        return -1;
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    if ((connect(fd, address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS) ||
        !await(fd, POLLOUT, deadline) || getsockopt(fd, SOL_SOCKET, SO_ERROR, &status, &size) != 0)
        status = errno;
    if (status == 0)
        return fd;
    close(fd);
    errno = status;
    return -1;
}

static bool connect_host(struct link *link, uint64_t deadline, struct error *error)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *addresses;
    char port[16];

    snprintf(port, sizeof port, "%u", link->config->collector_port);
    const int status = getaddrinfo(link->host, port, &hints, &addresses);
    if (status != 0)
        return fail(error, "cannot find the collector's host %s: %s; check CollectorHost",
                    link->host, gai_strerror(status));
    for (const struct addrinfo *a = addresses; a && link->fd < 0; a = a->ai_next)
        link->fd = connect_address(a, deadline);
    if (link->fd < 0)
        error_set(error, "cannot reach the collector at %s:%s: %m; is mpiacctd running?",
                  link->host, port);
    freeaddrinfo(addresses);
    return link->fd >= 0;
}

struct link *link_create(const struct config *config, uint64_t deadline, struct error *error)
{
    struct link *const link = calloc(1, sizeof *link);
    unsigned hosts_left = 0;

    if (!link) {
        error_set(error, "out of memory");
        return NULL;
    }
    link->config = config;
    link->fd = -1;
    error_set(error, "CollectorHost names no host");
    const char *hosts = config->collector_hosts;
    while (text_next_item(&hosts, link->host, sizeof link->host))
        hosts_left++;

    /* Each host gets a share of the time, so that a silent one leaves some for the next. */
    hosts = config->collector_hosts;
    for (; hosts_left > 0 && text_next_item(&hosts, link->host, sizeof link->host); hosts_left--) {
        const uint64_t now = monotonic_ns();
        if (connect_host(link, now + elapsed(now, deadline) / hosts_left, error))
            return link;
    }
    link_destroy(link);
    return NULL;
}

void link_destroy(struct link *link)
{
    if (!link)
        return;
    if (link->fd >= 0)
        close(link->fd);
    free(link->body);
    free(link);
}

static bool send_all(const struct link *link, const uint8_t *data, size_t size, int flags,
                     uint64_t deadline, struct error *error)
{
    while (size > 0) {
        const ssize_t sent = send(link->fd, data, size, flags | MSG_NOSIGNAL);
        if (sent >= 0) {
            data += sent;
            size -= (size_t)sent;
        } else if (errno != EAGAIN || !await(link->fd, POLLOUT, deadline)) {
            return fail(error, "cannot send to the collector at %s: %m", link->host);
        }
    }
    return true;
}

static bool receive_all(const struct link *link, uint8_t *data, size_t size, uint64_t deadline,
                        struct error *error)
{
    while (size > 0) {
        const ssize_t got = recv(link->fd, data, size, 0);
        if (got > 0) {
            data += got;
            size -= (size_t)got;
        } else if (got == 0) {
            return fail(error, "the collector at %s closed the connection", link->host);
        } else if (errno != EAGAIN || !await(link->fd, POLLIN, deadline)) {
            return fail(error, "no answer from the collector at %s: %m", link->host);
        }
    }
    return true;
}

bool link_send(struct link *link, enum frame_type type, const void *body, size_t size,
               uint64_t deadline, struct error *error)
{
    struct frame_prefix prefix;

    return frame_begin(link->config->munge_socket, type, body, size, &prefix, error) &&
           send_all(link, prefix.bytes, prefix.size, size ? MSG_MORE : 0, deadline, error) &&
           send_all(link, body, size, 0, deadline, error);
}

static bool check_sender(const struct link *link, const struct frame_header *header,
                         const uint8_t *credential, struct error *error)
{
    struct frame_seal seal;

    if (!frame_open_seal(link->config->munge_socket, header, credential, &seal, error) ||
        !frame_check_body(&seal, link->body, header->body_size, error))
        return false;
    if (!config_is_collector(link->config, seal.uid))
        return fail(error, "the answer from %s is from uid %u, who is not CollectorUser (%s)",
                    link->host, (unsigned)seal.uid, link->config->collector_user);
    return true;
}

bool link_receive(struct link *link, struct link_reply *reply, uint64_t deadline,
                  struct error *error)
{
    uint8_t prefix[FRAME_MAX_CREDENTIAL];
    struct frame_header header;

    if (!receive_all(link, prefix, FRAME_HEADER_SIZE, deadline, error) ||
        !frame_parse_header(prefix, &header, error) ||
        !receive_all(link, prefix, header.credential_size, deadline, error))
        return false;

    uint8_t *const body = realloc(link->body, (size_t)header.body_size + 1);
    if (!body)
        return fail(error, "out of memory");
    link->body = body;
    body[header.body_size] = '\0';
    if (!receive_all(link, body, header.body_size, deadline, error) ||
        (header.credential_size > 0 && !check_sender(link, &header, prefix, error)))
        return false;
    if (header.type == FRAME_ERROR)
        return fail(error, "the collector at %s says: %s", link->host, (const char *)body);
    *reply = (struct link_reply){header.type, body, header.body_size};
    return true;
}
