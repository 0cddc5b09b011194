#include "accounting/collector/reply.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>

#include "accounting/collector/health.h"
#include "accounting/collector/log.h"

#define CLIENT_LEFT "a client left or stalled before its answer was complete"

enum { READER_PATIENCE_SECONDS = 15 * 60 };

/* A query while it is being answered. */
struct answer {
    const struct peer *peer;
    struct viewer *viewer;
};

/* The reader of a listing may be a person at a pager, who keeps a thread while nobody else needs
 * it. A node has no reason to be slow. */
static bool wait_for_room(const struct peer *peer, enum frame_type type)
{
    struct pollfd writable = {.fd = peer->fd, .events = POLLOUT};
    const bool patient = type == FRAME_ROWS || type == FRAME_END;

    for (int second = 0; patient && second < READER_PATIENCE_SECONDS; second++) {
        if (poll(&writable, 1, 1000) > 0)
            return true;
        if (g_thread_pool_unprocessed(peer->readers) > 0)
            break;
    }
    return false;
}

static bool send_bytes(const struct peer *peer, enum frame_type type, const uint8_t *data,
                       size_t size, int flags, struct error *error)
{
    while (size > 0) {
        const ssize_t sent = send(peer->fd, data, size, flags | MSG_NOSIGNAL);
        if (sent >= 0) {
            data += sent;
            size -= (size_t)sent;
        } else if (errno != EAGAIN || !wait_for_room(peer, type)) {
            /* No frame can follow one that is cut short. */
            shutdown(peer->fd, SHUT_RDWR);
            return fail(error, CLIENT_LEFT);
        }
    }
    return true;
}

static bool send_frame(const struct peer *peer, enum frame_type type, const void *body, size_t size,
                       struct error *error)
{
    struct frame_prefix prefix;

    return frame_begin(&peer->end, type, body, size, &prefix, error) &&
           send_bytes(peer, type, prefix.bytes, prefix.size, size > 0 ? MSG_MORE : 0, error) &&
           send_bytes(peer, type, body, size, 0, error);
}

bool reply_greeting(struct peer *peer, struct error *error)
{
    uint8_t *const nonce = peer->end.nonce;

    if (getrandom(nonce, FRAME_NONCE_SIZE, 0) != FRAME_NONCE_SIZE)
        return fail(error, "cannot get random bytes: %m");
    return send_frame(peer, FRAME_GREETING, nonce, FRAME_NONCE_SIZE, error);
}

void reply_error(const struct peer *peer, const struct error *reason)
{
    struct error ignored;

    send_frame(peer, FRAME_ERROR, reason->text, strlen(reason->text), &ignored);
}

bool reply_verdict(const struct peer *peer, const struct frame_digest *digest,
                   const struct submission *submission, struct error *error)
{
    struct {
        struct frame_digest digest;
        struct error reason;
    } body = {*digest, submission->reason};
    size_t size = sizeof body.digest;

    if (submission->verdict == FRAME_ERROR)
        return fail(error, "%s", submission->reason.text);
    if (submission->verdict == FRAME_REJECTED) {
        log_problem("rejected a record", body.reason.text);
        size += strlen(body.reason.text);
    }
    return send_frame(peer, submission->verdict, &body, size, error);
}

static bool may_see(void *answer, uint32_t uid, const char *account)
{
    return viewer_may_see(((const struct answer *)answer)->viewer, uid, account);
}

static bool send_page(void *answer, const uint8_t *page, size_t size, struct error *error)
{
    return send_frame(((const struct answer *)answer)->peer, FRAME_ROWS, page, size, error);
}

/* A search may go on for long without sending anything. A stop shuts the socket down too. */
static bool is_wanted(void *answer, struct error *error)
{
    struct pollfd end = {.fd = ((const struct answer *)answer)->peer->fd, .events = POLLRDHUP};

    return poll(&end, 1, 0) <= 0 || fail(error, CLIENT_LEFT);
}

bool reply_to_query(const struct peer *peer, struct viewer *viewer, struct writer *writer,
                    const uint8_t *request, size_t size, struct error *error)
{
    const struct config *const config = peer->config;
    struct answer answer = {peer, viewer};
    const struct store_reader reader = {may_see, send_page, &answer,
                                        *config->cluster_name ? config->cluster_name : NULL,
                                        &viewer->accounts};

    if (!is_wanted(&answer, error) || !send_frame(peer, FRAME_ACCEPTED, NULL, 0, error))
        return false;
    Query__Request *const unpacked = query__request__unpack(NULL, size, request);
    if (!unpacked)
        return fail(error, "the query is corrupt");
    viewer->for_report = unpacked->report != NULL;
    struct store *const store = store_create(config->storage, STORE_READ, error);
    if (store)
        store_set_guard(store, is_wanted, &answer);
    const bool with_health = unpacked->report && unpacked->report->health;
    const bool ok = store && store_query(store, unpacked, &reader, error) &&
                    (!with_health || health_tell(store, config, writer, &reader, error)) &&
                    send_frame(peer, FRAME_END, NULL, 0, error);
    store_destroy(store);
    query__request__free_unpacked(unpacked, NULL);
    return ok;
}
