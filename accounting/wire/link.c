#include "accounting/wire/link.h"

#include <errno.h>
#include <limits.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

#include "accounting/wire/silence.h"
#include "common/clock.h"
#include "common/text.h"

enum { MOST_HOSTS = 16 };

/* How long a host has to itself. It may still answer first after that, since it may only be busy.
 */
#define HEAD_START_NS (300 * NS_PER_MS)

/* However long an answer may take, a host that is up has accepted the connection by then. */
#define CONNECT_NS (5 * NS_PER_S)

/* ACCEPTED: the host has shown that it is the collector who answers the query in hand. */
enum progress { CONNECTING, CONNECTED, GREETED, ACCEPTED };

/* One of CollectorHost. */
struct host {
    char name[NI_MAXHOST];
    int fd;
    struct addrinfo *addresses;
    const struct addrinfo *untried;
    enum progress progress;
    struct frame_end end;
    struct frame_prefix prefix; /* its own, since munge takes a credential once; empty at first */
    size_t sent;
};

struct link {
    const struct config *config;
    uint8_t *body;
    size_t count;
    struct host hosts[MOST_HOSTS]; /* in the order of asking */
};

struct request {
    struct link *link;
    enum frame_type type;
    const uint8_t *body;
    size_t size;
    struct link_reply *reply;
    uint64_t deadline;
    size_t asked;       /* the first so many hosts */
    uint64_t next_turn; /* when the next one is asked */
    struct error *problems;
};

/* In their order, but those that were lately silent last. */
static bool add_hosts(struct link *link, struct error *error)
{
    const char *rest = link->config->collector_hosts;
    struct host host = {.fd = -1, .end = {link->config->munge_socket, .peer = FRAME_ANY_UID}};
    size_t trusted = 0;

    config_find_user(link->config->collector_user, &host.end.peer);
    for (; rest && text_next_item(&rest, host.name, sizeof host.name); link->count++) {
        if (link->count == MOST_HOSTS)
            return fail(error, "CollectorHost names more than %d hosts", MOST_HOSTS);
        const size_t place = silence_is_noted(link->config, host.name) ? link->count : trusted++;
        memmove(link->hosts + place + 1, link->hosts + place, (link->count - place) * sizeof host);
        link->hosts[place] = host;
    }
    return link->count > 0 || fail(error, "CollectorHost names no host");
}

struct link *link_create(const struct config *config, struct error *error)
{
    struct link *const link = calloc(1, sizeof *link);

    if (!link) {
        error_set(error, "out of memory");
        return NULL;
    }
    link->config = config;
    if (add_hosts(link, error))
        return link;
    free(link);
    return NULL;
}

static void hang_up(struct host *host)
{
    if (host->fd >= 0)
        close(host->fd);
    host->fd = -1;
    host->progress = CONNECTING;
}

void link_destroy(struct link *link)
{
    if (!link)
        return;
    for (size_t i = 0; i < link->count; i++) {
        hang_up(&link->hosts[i]);
        if (link->hosts[i].addresses)
            freeaddrinfo(link->hosts[i].addresses);
    }
    free(link->body);
    free(link);
}

static bool await(struct pollfd *watched, size_t count, uint64_t deadline)
{
    int ready;

    do {
        const uint64_t ms = (elapsed(monotonic_ns(), deadline) + NS_PER_MS - 1) / NS_PER_MS;
        ready = poll(watched, count, (int)MIN(ms, INT_MAX));
    } while (ready < 0 && errno == EINTR);
    if (ready == 0)
        errno = ETIMEDOUT;
    return ready > 0;
}

static bool unreachable(const struct link *link, const struct host *host, struct error *error)
{
    return fail(error, "cannot reach the collector at %s:%u: %m; is mpiacctd running?", host->name,
                link->config->collector_port);
}

static bool unanswered(const struct host *host, struct error *error)
{
    return fail(error, "no answer from the collector at %s: %m", host->name);
}

static bool receive_all(const struct host *host, uint8_t *data, size_t size, uint64_t deadline,
                        struct error *error)
{
    struct pollfd input = {.fd = host->fd, .events = POLLIN};

    while (size > 0) {
        const ssize_t got = recv(host->fd, data, size, 0);
        if (got > 0) {
            data += got;
            size -= (size_t)got;
        } else if (got == 0) {
            return fail(error, "the collector at %s closed the connection", host->name);
        } else if (errno != EAGAIN || !await(&input, 1, deadline)) {
            return unanswered(host, error);
        }
    }
    return true;
}

static bool check_sender(const struct link *link, const struct host *host,
                         const struct frame_header *header, const uint8_t *credential,
                         struct error *error)
{
    struct frame_seal seal;

    if (!frame_open_seal(&host->end, header, credential, &seal, error) ||
        !frame_check_body(&seal, link->body, header->body_size, error))
        return false;
    if (!config_is_collector(link->config, seal.uid))
        return fail(error, "the answer from %s is from uid %u, who is not CollectorUser (%s)",
                    host->name, (unsigned)seal.uid, link->config->collector_user);
    return true;
}

/* Frames without a seal count only after one that has it. */
static bool is_in_turn(const struct host *host, unsigned type)
{
    if (type == FRAME_ERROR)
        return true;
    if (host->progress == CONNECTED)
        return type == FRAME_GREETING;
    if (host->progress == GREETED)
        return type == FRAME_STORED || type == FRAME_REJECTED || type == FRAME_ACCEPTED;
    return type == FRAME_ROWS || type == FRAME_END;
}

static bool receive(struct link *link, const struct host *host, struct link_reply *reply,
                    uint64_t deadline, struct error *error)
{
    uint8_t prefix[FRAME_MAX_CREDENTIAL];
    struct frame_header header;

    if (!receive_all(host, prefix, FRAME_HEADER_SIZE, deadline, error) ||
        !frame_parse_header(prefix, &header, error) ||
        !receive_all(host, prefix, header.credential_size, deadline, error))
        return false;

    uint8_t *const body = realloc(link->body, (size_t)header.body_size + 1);
    if (!body)
        return fail(error, "out of memory");
    link->body = body;
    body[header.body_size] = '\0';
    if (!is_in_turn(host, header.type))
        return fail(error, "the answer from %s lacks the collector's greeting or seal", host->name);
    if (!receive_all(host, body, header.body_size, deadline, error) ||
        (header.credential_size > 0 && !check_sender(link, host, &header, prefix, error)))
        return false;
    *reply = (struct link_reply){header.type, body, header.body_size};
    return header.type != FRAME_ERROR ||
           fail(error, "the collector at %s says: %s", host->name, (const char *)body);
}

bool link_receive(struct link *link, struct link_reply *reply, uint64_t deadline,
                  struct error *error)
{
    return receive(link, &link->hosts[0], reply, deadline, error);
}

static bool look_up(const struct link *link, struct host *host, struct error *error)
{
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    char port[16];

    snprintf(port, sizeof port, "%u", link->config->collector_port);
    const int status =
        host->addresses ? 0 : getaddrinfo(host->name, port, &hints, &host->addresses);
    host->untried = host->addresses;
    return status == 0 ||
           fail(error, "cannot find the collector's host %s: %s; check CollectorHost", host->name,
                gai_strerror(status));
}

/* Begins to connect to the host's next address. If there is none, errno is the reason. */
static bool dial(const struct link *link, struct host *host, struct error *error)
{
    const int on = 1;

    while (host->untried) {
        const struct addrinfo *const address = host->untried;
        host->untried = address->ai_next;
        hang_up(host);
        host->fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
        if (host->fd >= 0 && setsockopt(host->fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
            (connect(host->fd, address->ai_addr, address->ai_addrlen) == 0 || errno == EINPROGRESS))
            return true;
    }
    return unreachable(link, host, error);
}

static bool has_request(const struct request *request, const struct host *host)
{
    return host->prefix.size > 0 && host->sent == host->prefix.size + request->size;
}

static bool end_connecting(const struct link *link, struct host *host, struct error *error)
{
    int status = 0;
    socklen_t size = sizeof status;

    getsockopt(host->fd, SOL_SOCKET, SO_ERROR, &status, &size);
    errno = status;
    if (status != 0)
        return dial(link, host, error);
    host->progress = CONNECTED;
    return true;
}

static bool take_greeting(const struct request *request, struct host *host, struct error *error)
{
    struct link_reply greeting;

    if (!receive(request->link, host, &greeting, request->deadline, error))
        return false;
    memcpy(host->end.nonce, greeting.body, MIN(greeting.size, sizeof host->end.nonce));
    host->progress = GREETED;
    return true;
}

static bool send_more(const struct request *request, struct host *host, struct error *error)
{
    const struct frame_prefix *const prefix = &host->prefix;

    if (prefix->size == 0 &&
        !frame_begin(&host->end, request->type, request->body, request->size, &host->prefix, error))
        return false;
    const size_t of_prefix = MIN(host->sent, prefix->size);
    const size_t of_body = host->sent - of_prefix;
    struct iovec parts[] = {{host->prefix.bytes + of_prefix, prefix->size - of_prefix},
                            {(uint8_t *)request->body + of_body, request->size - of_body}};
    const ssize_t sent =
        sendmsg(host->fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2}, MSG_NOSIGNAL);
    host->sent += sent > 0 ? (size_t)sent : 0;
    return sent >= 0 || errno == EAGAIN ||
           fail(error, "cannot send to the collector at %s: %m", host->name);
}

static void give_up(struct request *request, struct host *host, const struct error *problem)
{
    struct error *const problems = request->problems;

    error_set(problems, "%s%s%s", problems->text, *problems->text ? "; " : "", problem->text);
    hang_up(host);
    request->next_turn = 0;
}

static void ask_next(struct request *request)
{
    struct link *const link = request->link;
    const uint64_t now = monotonic_ns();
    const uint64_t share = elapsed(now, request->deadline) / (link->count - request->asked);
    struct host *const host = &link->hosts[request->asked++];
    struct error problem;

    request->next_turn = now + MIN(share, HEAD_START_NS);
    host->prefix.size = host->sent = 0;
    host->progress = MIN(host->progress, GREETED);
    if (host->fd < 0 && !(look_up(link, host, &problem) && dial(link, host, &problem)))
        give_up(request, host, &problem);
}

/* Returns whether any host that was asked may still answer. */
static bool watch(const struct request *request, struct pollfd watched[MOST_HOSTS])
{
    bool any = false;

    for (size_t i = 0; i < request->asked; i++) {
        const struct host *const host = &request->link->hosts[i];
        const bool reading = host->progress == CONNECTED || has_request(request, host);
        watched[i] = (struct pollfd){host->fd, reading ? POLLIN : POLLOUT, 0};
        any |= host->fd >= 0;
    }
    return any;
}

static uint64_t wait_until(const struct request *request)
{
    if (request->asked < request->link->count)
        return request->next_turn;
    for (size_t i = 0; i < request->asked; i++)
        if (request->link->hosts[i].progress != CONNECTING)
            return request->deadline;
    return MIN(request->deadline, monotonic_ns() + CONNECT_NS);
}

static bool advance(const struct request *request, struct host *host, struct error *error)
{
    if (host->progress == CONNECTING)
        return end_connecting(request->link, host, error);
    if (host->progress == CONNECTED)
        return take_greeting(request, host, error);
    if (!has_request(request, host))
        return send_more(request, host, error);
    if (!receive(request->link, host, request->reply, request->deadline, error))
        return false;
    if (request->reply->type == FRAME_ACCEPTED)
        host->progress = ACCEPTED;
    return true;
}

/* Returns whether the host has answered. */
static bool serve(struct request *request, struct host *host)
{
    const bool reading = has_request(request, host);
    struct error problem;
    const bool ok = advance(request, host, &problem);

    if (!ok)
        give_up(request, host, &problem);
    return ok && reading && request->reply->type != FRAME_ACCEPTED;
}

/* Hosts that had a head start and have not answered go last for a while. */
static void prefer(struct link *link, size_t chosen)
{
    const struct host host = link->hosts[chosen];

    for (size_t i = 0; i < link->count; i++) {
        if (i < chosen && link->hosts[i].fd >= 0)
            silence_note(link->config, link->hosts[i].name);
        if (i != chosen)
            hang_up(&link->hosts[i]);
    }
    link->hosts[chosen] = link->hosts[0];
    link->hosts[0] = host;
}

static bool time_out(struct request *request)
{
    struct error problem;

    for (size_t i = 0; i < request->asked; i++) {
        struct host *const host = &request->link->hosts[i];
        if (host->fd < 0)
            continue;
        errno = ETIMEDOUT;
        if (host->progress == CONNECTING)
            unreachable(request->link, host, &problem);
        else
            unanswered(host, &problem);
        give_up(request, host, &problem);
    }
    return false;
}

bool link_ask(struct link *link, enum frame_type type, const void *body, size_t size,
              struct link_reply *reply, uint64_t deadline, struct error *error)
{
    struct request request = {link, type, body, size, reply, deadline, .problems = error};
    struct pollfd watched[MOST_HOSTS];

    *reply = (struct link_reply){0};
    *error->text = '\0';
    for (;;) {
        while (request.asked < link->count && monotonic_ns() >= request.next_turn)
            ask_next(&request);
        if (!watch(&request, watched))
            return false;
        if (!await(watched, request.asked, wait_until(&request)) && request.asked == link->count)
            return time_out(&request);
        for (size_t i = 0; i < request.asked; i++)
            if (watched[i].revents && serve(&request, &link->hosts[i])) {
                prefer(link, i);
                return true;
            }
    }
}
