/* The messages between the collector and its clients.
 *
 * A frame is a header, a munge credential and a body. The credential seals the frame's type and
 * the SHA-256 digest of its body, so the sender is known before the body is read, and neither can
 * be changed on the way. A connection carries any number of requests, one after another. */
#ifndef MPIACCT_WIRE_FRAME_H
#define MPIACCT_WIRE_FRAME_H

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "common/error.h"
#include "common/record.h"

enum frame_type {
    FRAME_RECORD = 1,   /* sealed; a packed record. The answer is STORED, REJECTED or ERROR */
    FRAME_STORED = 2,   /* sealed; the digest of a record that is now durable */
    FRAME_REJECTED = 3, /* sealed; the digest of a record that is corrupt, then the reason */
    FRAME_ERROR = 4,    /* one line that says why the request failed; a record may be sent again */
    FRAME_QUERY = 5,    /* sealed. The answer is any number of ROWS, then END or ERROR */
    FRAME_ROWS = 6,
    FRAME_END = 7,
};

enum {
    FRAME_HEADER_SIZE = 12,
    FRAME_DIGEST_SIZE = 32,
    FRAME_MAX_CREDENTIAL = 1024,
    FRAME_MAX_BODY = RECORD_MAX_SIZE,
};

struct frame_header {
    uint8_t type;
    uint16_t credential_size; /* 0 if the frame is not sealed */
    uint32_t body_size;
};

struct frame_digest {
    uint8_t bytes[FRAME_DIGEST_SIZE];
};

/* All that goes before the body. */
struct frame_prefix {
    size_t size;
    uint8_t bytes[FRAME_HEADER_SIZE + FRAME_MAX_CREDENTIAL];
};

/* What a credential vouches for. */
struct frame_seal {
    uid_t uid;
    struct frame_digest digest;
};

struct frame_digest frame_digest(const void *body, size_t size);

/* Makes the prefix for a body, sealed if its type asks for that. munge_socket may be NULL. */
bool frame_begin(const char *munge_socket, enum frame_type type, const void *body, size_t size,
                 struct frame_prefix *prefix, struct error *error);

/* Refuses another protocol or version, sizes past the limits, and a missing seal. */
bool frame_parse_header(const uint8_t bytes[FRAME_HEADER_SIZE], struct frame_header *header,
                        struct error *error);

/* Has munge check the credential that follows header. munge refuses one that it has seen. */
bool frame_open_seal(const char *munge_socket, const struct frame_header *header,
                     const uint8_t *credential, struct frame_seal *seal, struct error *error);

bool frame_check_body(const struct frame_seal *seal, const void *body, size_t size,
                      struct error *error);

#endif
