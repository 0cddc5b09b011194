#include "accounting/wire/frame.h"

#include <arpa/inet.h>
#include <munge.h>
#include <sha2.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAGIC "MPIA"
#define VERSION 2

/* The header as it travels, in network byte order. */
struct packed_header {
    char magic[4];
    uint8_t version;
    uint8_t type;
    uint16_t credential_size;
    uint32_t body_size;
};
_Static_assert(sizeof(struct packed_header) == FRAME_HEADER_SIZE, "the header has no padding");

/* The credential's payload. The magic keeps other services' credentials from passing as ours. */
struct sealed {
    char magic[4];
    uint8_t type;
    struct frame_digest digest;
    uint8_t nonce[FRAME_NONCE_SIZE];
};
_Static_assert(FRAME_ANY_UID == (uid_t)MUNGE_UID_ANY, "munge has the same name for anyone");

static bool needs_seal(unsigned type)
{
    return type != FRAME_ERROR && type != FRAME_ROWS && type != FRAME_END && type != FRAME_GREETING;
}

struct frame_digest frame_digest(const void *body, size_t size)
{
    struct frame_digest digest;
    SHA2_CTX context;

    SHA256Init(&context);
    SHA256Update(&context, body, size);
    SHA256Final(digest.bytes, &context);
    return digest;
}

static munge_ctx_t munge_context(const char *munge_socket)
{
    munge_ctx_t context = munge_ctx_create();

    if (context && munge_socket &&
        munge_ctx_set(context, MUNGE_OPT_SOCKET, munge_socket) != EMUNGE_SUCCESS) {
        munge_ctx_destroy(context);
        return NULL;
    }
    return context;
}

static bool seal_into(const struct frame_end *end, const struct sealed *sealed,
                      struct frame_prefix *prefix, struct error *error)
{
    munge_ctx_t context = munge_context(end->munge_socket);
    char *credential = NULL;
    bool ok = true;

    if (!context)
        return fail(error, "out of memory");
    if (munge_ctx_set(context, MUNGE_OPT_UID_RESTRICTION, end->peer) != EMUNGE_SUCCESS ||
        munge_encode(&credential, context, sealed, sizeof *sealed) != EMUNGE_SUCCESS) {
        ok = fail(error, "munge gives no credential: %s", munge_ctx_strerror(context));
    } else if (strlen(credential) > FRAME_MAX_CREDENTIAL) {
        ok = fail(error, "munge's credential is longer than %d bytes", FRAME_MAX_CREDENTIAL);
    } else {
        prefix->size += strlen(credential);
        memcpy(prefix->bytes + FRAME_HEADER_SIZE, credential, prefix->size - FRAME_HEADER_SIZE);
    }
    free(credential);
    munge_ctx_destroy(context);
    return ok;
}

bool frame_begin(const struct frame_end *end, enum frame_type type, const void *body, size_t size,
                 struct frame_prefix *prefix, struct error *error)
{
    if (size > FRAME_MAX_BODY)
        return fail(error, "the message is larger than %d MiB", FRAME_MAX_BODY >> 20);
    prefix->size = FRAME_HEADER_SIZE;
    if (needs_seal(type)) {
        struct sealed sealed = {MAGIC, (uint8_t)type, .digest = frame_digest(body, size)};
        memcpy(sealed.nonce, end->nonce, sizeof sealed.nonce);
        if (!seal_into(end, &sealed, prefix, error))
            return false;
    }
    const struct packed_header header = {MAGIC, VERSION, (uint8_t)type,
                                         htons((uint16_t)(prefix->size - FRAME_HEADER_SIZE)),
                                         htonl((uint32_t)size)};
    memcpy(prefix->bytes, &header, sizeof header);
    return true;
}

bool frame_parse_header(const uint8_t bytes[FRAME_HEADER_SIZE], struct frame_header *header,
                        struct error *error)
{
    struct packed_header packed;

    memcpy(&packed, bytes, sizeof packed);
    *header =
        (struct frame_header){packed.type, ntohs(packed.credential_size), ntohl(packed.body_size)};
    if (memcmp(packed.magic, MAGIC, sizeof packed.magic) != 0)
        return fail(error, "the other side does not speak mpiacct's protocol");
    if (packed.version != VERSION)
        return fail(error, "the other side speaks protocol %u and this side %d: upgrade the older",
                    packed.version, VERSION);
    if (header->credential_size > FRAME_MAX_CREDENTIAL || header->body_size > FRAME_MAX_BODY)
        return fail(error, "the message is larger than %d MiB", FRAME_MAX_BODY >> 20);
    if (needs_seal(header->type) && header->credential_size == 0)
        return fail(error, "the message has no munge credential");
    if (!needs_seal(header->type) && header->credential_size > 0)
        return fail(error, "a message of type %u takes no credential", header->type);
    return true;
}

bool frame_open_seal(const struct frame_end *end, const struct frame_header *header,
                     const uint8_t *credential, struct frame_seal *seal, struct error *error)
{
    munge_ctx_t context = munge_context(end->munge_socket);
    char text[FRAME_MAX_CREDENTIAL + 1] = "";
    void *payload = NULL;
    int size = 0;
    bool ok = true;

    if (!context)
        return fail(error, "out of memory");
    memcpy(text, credential, header->credential_size);
    const munge_err_t status = munge_decode(text, context, &payload, &size, &seal->uid, NULL);
    const struct sealed *const sealed = payload;
    if (status == EMUNGE_CRED_UNAUTHORIZED)
        ok = fail(error,
                  "the credential is not for uid %u: CollectorUser needs one uid on all hosts",
                  (unsigned)geteuid());
    else if (status != EMUNGE_SUCCESS)
        ok = fail(error, "munge refuses the credential: %s", munge_ctx_strerror(context));
    else if (size != sizeof *sealed || memcmp(sealed->magic, MAGIC, sizeof sealed->magic) != 0 ||
             sealed->type != header->type)
        ok = fail(error, "the credential was made for another message");
    else if (memcmp(sealed->nonce, end->nonce, sizeof sealed->nonce) != 0)
        ok = fail(error, "the credential was made for another connection");
    else
        seal->digest = sealed->digest;
    free(payload);
    munge_ctx_destroy(context);
    return ok;
}

bool frame_check_body(const struct frame_seal *seal, const void *body, size_t size,
                      struct error *error)
{
    const struct frame_digest digest = frame_digest(body, size);

    if (memcmp(&digest, &seal->digest, sizeof digest) != 0)
        return fail(error, "the message was changed after it was sealed");
    return true;
}
