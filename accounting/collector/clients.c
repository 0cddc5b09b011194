#include "accounting/collector/clients.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <unistd.h>

#include "accounting/collector/crowd.h"
#include "accounting/collector/log.h"
#include "accounting/collector/reply.h"
#include "common/clock.h"

enum {
    MUNGE_THREADS = 4,
    QUERY_THREADS = 64, /* each may have a connection to MariaDB, which allows 151 by default */
    DESCRIPTORS_PER_QUERY = 4,
    TURNS = 8, /* the queries of one user at a time, and the unchecked credentials of one address */
    MAX_QUERY_SIZE = 1 << 20,
    RECORD_BYTES_IN_FLIGHT = 3 * FRAME_MAX_BODY,
    REQUEST_SECONDS = 30, /* for a header and credential, and again for a body */
    DRAIN_SECONDS = 2,
};

struct clients {
    struct event_base *loop;
    const struct config *config;
    struct writer *writer;
    struct privacy *privacy;
    GThreadPool *openers; /* of seals */
    GThreadPool *sealers; /* of verdicts */
    GThreadPool *readers;
    struct lane records;
    struct crowd *crowd; /* by address, until munge has said who they are */
    GHashTable *all;
    size_t most;
};

struct client;

/* One stage of a request. It sets the next, and returns whether that can run at once. */
typedef bool stage(struct client *client);

struct client {
    struct clients *clients;
    struct peer peer;
    char address[INET6_ADDRSTRLEN];
    struct event *event;
    stage *next;
    uint64_t deadline;
    struct seat seat;
    bool is_node;
    struct ticket ticket;

    size_t got; /* of the part that is being read */
    uint8_t prefix[FRAME_MAX_CREDENTIAL];
    struct frame_header header;
    struct frame_seal seal;
    uint8_t *body;
    struct submission submission;
    struct error error;
};

static stage read_header, read_credential, enter_lane, begin_body, read_body, begin_request, refuse,
    drain;

static void release(struct client *client)
{
    lane_leave(&client->ticket);
    g_clear_pointer(&client->body, g_free);
}

static bool hang_up(struct client *client)
{
    release(client);
    crowd_leave(client->clients->crowd, &client->seat);
    g_hash_table_remove(client->clients->all, client);
    event_free(client->event);
    close(client->peer.fd);
    g_free(client);
    return false;
}

static bool go_to(struct client *client, stage *next)
{
    client->next = next;
    client->got = 0;
    return true;
}

static void allow(struct client *client, uint64_t seconds)
{
    client->deadline = monotonic_ns() + seconds * NS_PER_S;
}

static bool wait_for_input(struct client *client)
{
    const uint64_t us = elapsed(monotonic_ns(), client->deadline) / NS_PER_US;
    const struct timeval left = {(time_t)(us / US_PER_S), (suseconds_t)(us % US_PER_S)};

    if (us == 0)
        return hang_up(client);
    seat_park(&client->seat, client);
    event_add(client->event, &left);
    return false;
}

/* Returns true once all size bytes are there. Otherwise the client waits, or is gone. */
static bool receive(struct client *client, uint8_t *data, size_t size)
{
    if (client->got == size)
        return true;
    const ssize_t got = recv(client->peer.fd, data + client->got, size - client->got, 0);
    if (got == 0 || (got < 0 && errno != EAGAIN))
        return hang_up(client);
    client->got += got > 0 ? (size_t)got : 0;
    return client->got == size || wait_for_input(client);
}

/* A thread's last act on a client. */
static void hand_back(struct client *client, bool ok, stage *next)
{
    go_to(client, ok ? next : refuse);
    event_active(client->event, EV_READ, 0);
}

static bool hand_over(struct client *client, GThreadPool *pool)
{
    g_thread_pool_push(pool, client, NULL);
    return false;
}

static bool queue_up(struct client *client, struct lane *lane, size_t cost, stage *next)
{
    lane_enter(lane, &client->ticket, cost, client->event);
    go_to(client, next);
    if (!client->ticket.admitted)
        seat_park(&client->seat, client);
    return client->ticket.admitted;
}

static bool begin_request(struct client *client)
{
    release(client);
    allow(client, REQUEST_SECONDS);
    go_to(client, read_header);
    return wait_for_input(client);
}

static bool check_header(const struct frame_header *header, struct error *error)
{
    if (header->type != FRAME_RECORD && header->type != FRAME_QUERY)
        return fail(error, "a message of type %u is no request", header->type);
    return header->type == FRAME_RECORD || header->body_size <= MAX_QUERY_SIZE ||
           fail(error, "the query is too long: name fewer jobs");
}

static bool read_header(struct client *client)
{
    if (!receive(client, client->prefix, FRAME_HEADER_SIZE))
        return false;
    client->peer.config = client->clients->config;
    client->peer.end.munge_socket = client->peer.config->munge_socket;
    const bool ok = frame_parse_header(client->prefix, &client->header, &client->error) &&
                    check_header(&client->header, &client->error);
    return go_to(client, ok ? read_credential : refuse);
}

static bool ask_munge(struct client *client)
{
    return hand_over(client, client->clients->openers);
}

static bool read_credential(struct client *client)
{
    return receive(client, client->prefix, client->header.credential_size) &&
           queue_up(client, seat_lane(&client->seat), 1, ask_munge);
}

static void open_seal(void *data, G_GNUC_UNUSED void *context)
{
    struct client *const client = data;
    const struct config *const config = client->peer.config;
    bool ok = frame_open_seal(&client->peer.end, &client->header, client->prefix, &client->seal,
                              &client->error);

    if (ok && client->header.type == FRAME_RECORD &&
        !config_is_slurm_admin(config, client->seal.uid))
        ok = fail(&client->error, "only root and SlurmUser may submit records, not uid %u",
                  (unsigned)client->seal.uid);
    client->peer.end.peer = client->seal.uid;
    hand_back(client, ok, enter_lane);
}

static bool enter_lane(struct client *client)
{
    struct clients *const clients = client->clients;
    const bool is_record = client->header.type == FRAME_RECORD;
    g_autofree char *party = is_record ? g_strdup_printf("node %s", client->address)
                                       : g_strdup_printf("uid %u", (unsigned)client->seal.uid);

    lane_leave(&client->ticket);
    crowd_join(clients->crowd, &client->seat, party);
    client->is_node = is_record;
    return is_record ? queue_up(client, &clients->records, client->header.body_size, begin_body)
                     : queue_up(client, seat_lane(&client->seat), 1, begin_body);
}

static bool begin_body(struct client *client)
{
    client->body = g_malloc(client->header.body_size + 1);
    allow(client, REQUEST_SECONDS);
    return go_to(client, read_body);
}

static void on_verdict(void *data)
{
    struct client *const client = data;

    hand_over(client, client->clients->sealers);
}

static void send_verdict(void *data, G_GNUC_UNUSED void *context)
{
    struct client *const client = data;

    hand_back(
        client,
        reply_verdict(&client->peer, &client->seal.digest, &client->submission, &client->error),
        begin_request);
}

static void answer_query(void *data, void *context)
{
    struct client *const client = data;
    const struct clients *const clients = context;
    struct viewer viewer = {clients->privacy, client->peer.config, .uid = client->seal.uid};
    const size_t size = client->header.body_size;
    const bool ok =
        frame_check_body(&client->seal, client->body, size, &client->error) &&
        reply_to_query(&client->peer, &viewer, clients->writer, client->body, size, &client->error);

    viewer_clear(&viewer);
    hand_back(client, ok, begin_request);
}

static bool read_body(struct client *client)
{
    const size_t size = client->header.body_size;

    if (!receive(client, client->body, size))
        return false;
    if (client->header.type == FRAME_QUERY)
        return hand_over(client, client->clients->readers);
    if (!frame_check_body(&client->seal, client->body, size, &client->error))
        return go_to(client, refuse);
    client->submission = (struct submission){client->body, size, on_verdict, .context = client};
    writer_submit(client->clients->writer, &client->submission);
    return false;
}

static bool refuse(struct client *client)
{
    (client->is_node ? log_problem : log_refusal)(client->address, client->error.text);
    reply_error(&client->peer, &client->error);
    shutdown(client->peer.fd, SHUT_WR);
    release(client);
    allow(client, DRAIN_SECONDS);
    return go_to(client, drain);
}

/* Closing a socket with unread input resets it, and the client would miss the reason. */
static bool drain(struct client *client)
{
    const ssize_t got = recv(client->peer.fd, NULL, FRAME_MAX_BODY, MSG_TRUNC);

    return got == 0 || (got < 0 && errno != EAGAIN) ? hang_up(client) : wait_for_input(client);
}

static void advance(evutil_socket_t fd, short what, void *data)
{
    struct client *const client = data;

    (void)fd, (void)what;
    seat_unpark(&client->seat);
    while (client->next(client))
        continue;
}

void clients_accept(struct clients *clients, int fd, const struct sockaddr *address, socklen_t size)
{
    const int on = 1;

    if (g_hash_table_size(clients->all) >= clients->most) {
        log_problem("too many connections", "closing the idlest; raise the limit on open files");
        struct client *const idlest = crowd_find_idlest(clients->crowd);
        if (!idlest) {
            close(fd);
            return;
        }
        hang_up(idlest);
    }
    struct client *const client = g_new0(struct client, 1);
    client->clients = clients;
    client->peer = (struct peer){fd, .readers = clients->readers};
    client->event = event_new(clients->loop, fd, EV_READ, advance, client);
    getnameinfo(address, size, client->address, sizeof client->address, NULL, 0, NI_NUMERICHOST);
    setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    g_hash_table_add(clients->all, client);
    crowd_join(clients->crowd, &client->seat, client->address);
    if (reply_greeting(&client->peer, &client->error))
        begin_request(client);
    else
        hang_up(client);
}

struct clients *clients_create(struct event_base *loop, const struct config *config,
                               const struct helper *helper, size_t most, struct error *error)
{
    struct writer *const writer = writer_create(config, helper, error);

    if (!writer)
        return NULL;
    struct clients *const clients = g_new(struct clients, 1);
    *clients = (struct clients){
        .loop = loop,
        .config = config,
        .writer = writer,
        .privacy = privacy_create(helper),
        .openers = g_thread_pool_new(open_seal, clients, MUNGE_THREADS, true, NULL),
        .sealers = g_thread_pool_new(send_verdict, clients, MUNGE_THREADS, true, NULL),
        .readers = g_thread_pool_new(answer_query, clients,
                                     (int)CLAMP(most / DESCRIPTORS_PER_QUERY, 1, QUERY_THREADS),
                                     false, NULL),
        .records.limit = RECORD_BYTES_IN_FLIGHT,
        .crowd = crowd_create(TURNS),
        .all = g_hash_table_new(NULL, NULL),
        .most = most,
    };
    return clients;
}

void clients_configure(struct clients *clients, const struct config *config)
{
    writer_configure(clients->writer, config);
    clients->config = config;
}

void clients_destroy(struct clients *clients)
{
    if (!clients)
        return;
    g_autoptr(GList) all = g_hash_table_get_keys(clients->all);
    g_thread_pool_free(clients->openers, true, true);
    writer_destroy(clients->writer);
    g_thread_pool_free(clients->sealers, false, true);
    for (const GList *item = all; item; item = item->next)
        shutdown(((const struct client *)item->data)->peer.fd, SHUT_RDWR);
    g_thread_pool_free(clients->readers, true, true);
    for (const GList *item = all; item; item = item->next)
        hang_up(item->data);
    g_hash_table_destroy(clients->all);
    crowd_destroy(clients->crowd);
    privacy_destroy(clients->privacy);
    g_free(clients);
}
