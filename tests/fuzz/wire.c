/* Both ends of the protocol, each against a peer that follows the input. munge is a stand-in.
 *
 * An input is a list of parts: a byte of flags, a type, a size and that many bytes. A part is sent
 * as a proper frame, unless its flags say otherwise. */
#include <arpa/inet.h>
#include <event2/thread.h>
#include <munge.h>
#include <string.h>
#include <unistd.h>

#include "accounting/collector/clients.h"
#include "accounting/wire/link.h"
#include "common/clock.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/made_up.h"

enum { RAW = 1, DAMAGED = 2, FROM_USER = 4 };
enum { PART_HEAD = 3, USER = 1000 };

struct part {
    uint8_t flags;
    uint8_t type;
    uint8_t size;
    const uint8_t *body;
};

/* Whose credentials this thread makes. */
static _Thread_local uint8_t signs_as_user;

__typeof__(munge_encode) __wrap_munge_encode;
__typeof__(munge_decode) __wrap_munge_decode;

munge_err_t __wrap_munge_encode(char **credential, G_GNUC_UNUSED munge_ctx_t context,
                                const void *payload, int size)
{
    g_autofree char *text = g_base64_encode(payload, (size_t)size);

    *credential = g_strconcat(signs_as_user ? "U" : "ROOT", text, NULL);
    return EMUNGE_SUCCESS;
}

munge_err_t __wrap_munge_decode(const char *credential, G_GNUC_UNUSED munge_ctx_t context,
                                void **payload, int *size, uid_t *uid, G_GNUC_UNUSED gid_t *gid)
{
    const bool is_root = g_str_has_prefix(credential, "ROOT");
    size_t length;

    if (!is_root && *credential != 'U')
        return EMUNGE_BAD_CRED;
    *uid = is_root ? 0 : USER;
    *payload = g_base64_decode(credential + (is_root ? strlen("ROOT") : 1), &length);
    *size = (int)length;
    return EMUNGE_SUCCESS;
}

static bool next_part(const uint8_t **data, size_t *size, struct part *part)
{
    if (*size < PART_HEAD)
        return false;
    *part = (struct part){(*data)[0], (*data)[1], (uint8_t)MIN((*data)[2], *size - PART_HEAD),
                          *data + PART_HEAD};
    *data += PART_HEAD + part->size;
    *size -= PART_HEAD + (size_t)part->size;
    return true;
}

static void send_part(int fd, const struct frame_end *end, const struct part *part)
{
    struct frame_prefix prefix = {0};
    struct error error;

    signs_as_user = part->flags & FROM_USER;
    if (!(part->flags & RAW))
        g_assert_true(frame_begin(end, part->type, part->body, part->size, &prefix, &error));
    if (prefix.size > 0 && part->flags & DAMAGED && part->size >= 2)
        prefix.bytes[part->body[0] % prefix.size] ^= part->body[1];
    send(fd, prefix.bytes, prefix.size, MSG_NOSIGNAL | MSG_MORE);
    send(fd, part->body, part->size, MSG_NOSIGNAL);
}

/* Returns the frame's type, or 0 at the end. The body's start goes to nonce, if that is given. */
static unsigned skip_frame(int fd, uint8_t *nonce)
{
    uint8_t bytes[FRAME_HEADER_SIZE];
    struct frame_header header;
    struct error error;

    if (recv(fd, bytes, sizeof bytes, MSG_WAITALL) != sizeof bytes)
        return 0;
    g_assert_true(frame_parse_header(bytes, &header, &error));
    const size_t size = (size_t)header.credential_size + header.body_size;
    uint8_t *const rest = g_malloc0(size + FRAME_NONCE_SIZE);
    if (size > 0)
        recv(fd, rest, size, MSG_WAITALL);
    if (nonce)
        memcpy(nonce, rest, FRAME_NONCE_SIZE);
    g_free(rest);
    return header.type;
}

static struct {
    struct event_base *loop;
    struct clients *clients;
} collector;

static void *run_loop(void *unused)
{
    event_base_loop(collector.loop, EVLOOP_NO_EXIT_ON_EMPTY);
    return unused;
}

static void start_collector(void)
{
    static struct config config = {.cluster_name = "local", .private_data = "jobs"};
    struct error error;

    config.storage = g_build_filename(fuzz_directory, "collector.db", NULL);
    evthread_use_pthreads();
    collector.loop = event_base_new();
    collector.clients = clients_create(collector.loop, &config, NULL, 64, &error);
    g_assert_nonnull(collector.clients);
    g_thread_unref(g_thread_new("loop", run_loop, NULL));
}

static void on_connection(G_GNUC_UNUSED evutil_socket_t none, G_GNUC_UNUSED short what, void *fd)
{
    const struct sockaddr_in address = {.sin_family = AF_INET};

    clients_accept(collector.clients, GPOINTER_TO_INT(fd), (const struct sockaddr *)&address,
                   sizeof address);
}

/* The collector answers every request, and takes no user's record. */
static void run_requests(const uint8_t *data, size_t size)
{
    struct frame_end end = {0};
    bool in_step = true;
    int fds[2];

    if (!collector.loop)
        start_collector();
    g_assert_true(socketpair(AF_UNIX, SOCK_STREAM, 0, fds) == 0);
    evutil_make_socket_nonblocking(fds[1]);
    event_base_once(collector.loop, -1, EV_TIMEOUT, on_connection, GINT_TO_POINTER(fds[1]), NULL);
    g_assert_cmpuint(skip_frame(fds[0], end.nonce), ==, FRAME_GREETING);
    for (struct part part; next_part(&data, &size, &part);) {
        unsigned type = FRAME_ROWS;
        send_part(fds[0], &end, &part);
        in_step &= !(part.flags & (RAW | DAMAGED));
        while (in_step && (type == FRAME_ACCEPTED || type == FRAME_ROWS))
            type = skip_frame(fds[0], NULL);
        g_assert_false(part.flags & FROM_USER && (type == FRAME_STORED || type == FRAME_REJECTED));
    }
    shutdown(fds[0], SHUT_WR);
    while (skip_frame(fds[0], NULL))
        continue;
    close(fds[0]);
}

static void add_part(GByteArray *input, int flags, uint8_t type, const void *body, size_t size)
{
    g_assert_cmpuint(size, <=, UINT8_MAX);
    g_byte_array_append(input, (uint8_t[]){(uint8_t)flags, type, (uint8_t)size}, PART_HEAD);
    g_byte_array_append(input, body, (unsigned)size);
}

static void sow_requests(void)
{
    g_autoptr(GBytes) record = made_up_pack(&(struct made_up){.job = 1, .start = 1700000000});
    g_autoptr(GByteArray) input = g_byte_array_new();

    add_part(input, 0, FRAME_RECORD, g_bytes_get_data(record, NULL), g_bytes_get_size(record));
    add_part(input, FROM_USER, FRAME_QUERY, "\x08\x03", 2);
    add_part(input, DAMAGED, FRAME_QUERY, "\x08\x01", 2);
    add_part(input, RAW, 0, "MPIA\2\5\0\1\0\0\0\0U", FRAME_HEADER_SIZE + 1);
    fuzz_sow(input->data, input->len);
}

static struct {
    int listener;
    struct config config;
    const uint8_t *data;
    size_t size;
} impostor = {.config = {.collector_hosts = "127.0.0.1", .run_dir = "/dev/null"}};

static void start_impostor(void)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;

    impostor.listener = socket(AF_INET, SOCK_STREAM, 0);
    g_assert_true(bind(impostor.listener, (const struct sockaddr *)&address, size) == 0 &&
                  listen(impostor.listener, 1) == 0 &&
                  getsockname(impostor.listener, (struct sockaddr *)&address, &size) == 0);
    impostor.config.collector_port = ntohs(address.sin_port);
}

/* Returns whether it has sealed anything as root. */
static void *answer(G_GNUC_UNUSED void *unused)
{
    const int fd = accept(impostor.listener, NULL, NULL);
    const struct frame_end end = {0};
    bool any_root = false;

    for (struct part part; next_part(&impostor.data, &impostor.size, &part);) {
        send_part(fd, &end, &part);
        any_root |= !(part.flags & FROM_USER) || part.flags & RAW ||
                    memmem(part.body, part.size, "ROOT", strlen("ROOT"));
    }
    shutdown(fd, SHUT_WR);
    while (skip_frame(fd, NULL))
        continue;
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){true, 0}, sizeof(struct linger));
    close(fd);
    return GINT_TO_POINTER(any_root);
}

/* A client takes nothing from a user who is not the collector. */
static void run_answers(const uint8_t *data, size_t size)
{
    const uint64_t deadline = monotonic_ns() + 600 * NS_PER_S;
    struct link_reply reply;
    struct error error;

    if (!impostor.listener)
        start_impostor();
    impostor.data = data;
    impostor.size = size;
    GThread *const thread = g_thread_new("impostor", answer, NULL);
    struct link *const link = link_create(&impostor.config, &error);
    const bool taken = link_ask(link, FRAME_QUERY, "", 0, &reply, deadline, &error);
    while (taken && link_receive(link, &reply, deadline, &error))
        continue;
    fuzz_outcome(false, &error);
    link_destroy(link);
    g_assert_true(g_thread_join(thread) || !taken);
}

static void sow_answers(void)
{
    static const uint8_t nonce[FRAME_NONCE_SIZE];

    for (int flags = 0; flags <= FROM_USER; flags += FROM_USER) {
        g_autoptr(GByteArray) input = g_byte_array_new();
        add_part(input, flags, FRAME_GREETING, nonce, sizeof nonce);
        add_part(input, flags, FRAME_ACCEPTED, "", 0);
        add_part(input, flags, FRAME_ROWS, "rows", 4);
        add_part(input, flags, FRAME_ERROR, "text", 4);
        fuzz_sow(input->data, input->len);
    }
}

const struct target wire_targets[] = {
    {"requests", run_requests, .sow = sow_requests},
    {"answers", run_answers, .sow = sow_answers},
    {0},
};
