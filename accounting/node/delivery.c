#include "accounting/node/delivery.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "accounting/node/rundir.h"
#include "accounting/node/spool.h"
#include "accounting/wire/link.h"
#include "accounting/wire/silence.h"
#include "common/clock.h"

/* An error may be about one record or about all, such as a full store. After so many the rest is
 * spared, and comes first the next time. */
enum { MOST_REFUSALS = 16 };

enum outcome {
    STORED,
    CORRUPT,
    REFUSED, /* the collector has answered with an error */
    UNANSWERED,
};

struct sender {
    struct delivery *delivery;
    struct spool *spool;
    struct link *link;
};

static enum outcome submit(struct link *link, const ProtobufCBinaryData *packed, uint64_t deadline,
                           struct error *error)
{
    const struct frame_digest digest = frame_digest(packed->data, packed->len);
    struct link_reply reply;

    if (!link_ask(link, FRAME_RECORD, packed->data, packed->len, &reply, deadline, error))
        return reply.type == FRAME_ERROR ? REFUSED : UNANSWERED;
    if ((reply.type != FRAME_STORED && reply.type != FRAME_REJECTED) ||
        reply.size < sizeof digest || memcmp(reply.body, &digest, sizeof digest) != 0) {
        error_set(error, "the collector's answer is not about the record that was sent");
        return UNANSWERED;
    }
    if (reply.type == FRAME_STORED)
        return STORED;
    error_set(error, "the collector rejects a record: %s", reply.body + sizeof digest);
    return CORRUPT;
}

static bool may_try(const struct delivery *delivery, struct error *error)
{
    return delivery->insist || !silence_is_noted(delivery->config, SILENCE_OF_ALL) ||
           fail(error, "the collector was silent less than %d s ago", SILENCE_S);
}

static enum outcome send_packed(struct sender *sender, const ProtobufCBinaryData *packed,
                                struct error *error)
{
    struct delivery *const delivery = sender->delivery;
    const uint64_t start = monotonic_ns();
    const uint64_t deadline = elapsed(start, delivery->deadline) < delivery->patience
                                  ? delivery->deadline
                                  : start + delivery->patience;

    if (!sender->link)
        sender->link = link_create(delivery->config, error);
    const enum outcome outcome =
        sender->link ? submit(sender->link, packed, deadline, error) : UNANSWERED;
    if (outcome == STORED && delivery->delivered++ == 0)
        silence_forget(delivery->config, SILENCE_OF_ALL);
    /* A quick failure costs a step nothing, so the next may as well try again. */
    if (outcome >= REFUSED && monotonic_ns() - start >= delivery->patience / 4)
        silence_note(delivery->config, SILENCE_OF_ALL);
    return outcome;
}

/* Returns whether the file waits no more. One that stays goes to the back, since it may be the
 * cause, and then would hold up the others for ever. */
static bool settle(const struct sender *sender, const char *name, enum outcome outcome,
                   const struct error *reason)
{
    struct delivery *const delivery = sender->delivery;
    struct error problem;

    if (outcome == STORED) {
        spool_remove(sender->spool, name);
    } else if (outcome != CORRUPT) {
        spool_postpone(sender->spool, name);
    } else if (spool_set_aside(sender->spool, name)) {
        delivery->set_aside++;
        error_set(&problem, "%s; it is set aside as %s/%s.bad", reason->text,
                  delivery->config->spool_dir, name);
        delivery->warn(&problem);
    }
    return outcome < REFUSED;
}

/* Another process may be sending the same file. The collector stores it once. */
static enum outcome send_file(struct sender *sender, const char *name, struct error *error)
{
    static const enum outcome unread[] = {
        [SPOOL_GONE] = STORED, [SPOOL_CORRUPT] = CORRUPT, [SPOOL_FAILED] = UNANSWERED};
    ProtobufCBinaryData packed;
    const enum spool_reading reading = spool_read(sender->spool, name, &packed, error);
    const enum outcome outcome =
        reading == SPOOL_READ ? send_packed(sender, &packed, error) : unread[reading];

    free(packed.data);
    return outcome;
}

/* A record that is begun too near the deadline would fail for nothing. */
static bool has_time(const struct delivery *delivery, uint64_t start)
{
    const uint64_t now = monotonic_ns();

    return now - start < delivery->backlog &&
           elapsed(now, delivery->deadline) >= delivery->patience / 2;
}

static bool send_backlog(struct sender *sender, struct error *error)
{
    unsigned refusals = 0;
    const char *name;

    if (!spool_line_up(sender->spool, error))
        return false;
    const uint64_t start = monotonic_ns();
    while (refusals < MOST_REFUSALS && has_time(sender->delivery, start) &&
           (name = spool_next(sender->spool))) {
        struct error reason;
        const enum outcome outcome = send_file(sender, name, &reason);
        if (settle(sender, name, outcome, &reason))
            continue;
        *error = reason;
        if (outcome == UNANSWERED)
            return false;
        refusals++;
    }
    return refusals == 0;
}

static bool still_waiting(const struct delivery *delivery, struct error *error)
{
    return fail(error, "%s; records wait in %s", error->text, delivery->config->spool_dir);
}

static bool conclude(const struct sender *sender, bool ok)
{
    link_destroy(sender->link);
    spool_destroy(sender->spool);
    return ok;
}

bool delivery_flush(struct delivery *delivery, struct error *error)
{
    struct sender sender = {delivery, spool_create(delivery->config, error), NULL};

    return sender.spool &&
           conclude(&sender, (may_try(delivery, error) && send_backlog(&sender, error)) ||
                                 still_waiting(delivery, error));
}

void delivery_count_loss(const struct config *config, struct error *error)
{
    rundir_count_loss(config);
    error_set(error, "this step's record is lost (%" PRIu64 " so far on this node): %s",
              rundir_losses(config), error->text);
}

bool delivery_add(struct delivery *delivery, const Record__Node *step,
                  const ProtobufCBinaryData *packed, struct error *error)
{
    struct error unspooled;
    struct sender sender = {delivery, spool_create(delivery->config, &unspooled), NULL};
    struct spool_name name;
    const bool spooled = sender.spool && spool_put(sender.spool, step, packed, &name, &unspooled);
    const enum outcome outcome =
        may_try(delivery, error) ? send_packed(&sender, packed, error) : UNANSWERED;

    if (spooled && !settle(&sender, name.text, outcome, error)) {
        spool_sync(sender.spool, name.text);
        return conclude(&sender, still_waiting(delivery, error));
    }
    if (!spooled && outcome != STORED) {
        error_set(error, "%s; %s", unspooled.text, error->text);
        delivery_count_loss(delivery->config, error);
        return conclude(&sender, false);
    }
    if (!spooled)
        delivery->warn(&unspooled);
    return conclude(&sender, !sender.spool || send_backlog(&sender, error) ||
                                 still_waiting(delivery, error));
}

bool delivery_try(struct delivery *delivery, const ProtobufCBinaryData *packed, struct error *error)
{
    struct sender sender = {.delivery = delivery};

    return conclude(&sender, send_packed(&sender, packed, error) == STORED);
}
