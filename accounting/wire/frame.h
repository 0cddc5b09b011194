/* The messages between the collector and its clients.
 *
 * A frame is a header, a munge credential and a body. The credential seals the frame's type, the
 * SHA-256 digest of its body and the connection's nonce. So the sender is known before the body is
 * read, and a frame can neither be changed on the way nor used on another connection. The
 * collector greets, and the connection then carries any number of requests, one after another. */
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
    FRAME_QUERY = 5,    /* sealed. The answer is ACCEPTED, any number of ROWS, then END or ERROR */
    FRAME_ROWS = 6,
    FRAME_END = 7,
    FRAME_GREETING = 8, /* the connection's nonce */
    FRAME_ACCEPTED = 9, /* sealed and empty; it shows who sends the ROWS */
};

enum {
    FRAME_HEADER_SIZE = 12,
    FRAME_DIGEST_SIZE = 32,
    FRAME_NONCE_SIZE = 16,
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

#define FRAME_ANY_UID ((uid_t)-1)

/* One end of a connection. */
struct frame_end {
    const char *munge_socket; /* or NULL */
    /* Only this user can open our credentials. Some of munge's other clients, such as Slurm's MPI
     * plugins, would take one as our word whatever it seals. */
    uid_t peer;
    uint8_t nonce[FRAME_NONCE_SIZE];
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

/* Makes the prefix for a body, sealed if its type asks for that. */
bool frame_begin(const struct frame_end *end, enum frame_type type, const void *body, size_t size,
                 struct frame_prefix *prefix, struct error *error);

/* Refuses another protocol or version, sizes past the limits, and a missing seal. */
bool frame_parse_header(const uint8_t bytes[FRAME_HEADER_SIZE], struct frame_header *header,
                        struct error *error);

/* Has munge check the credential that follows header. munge refuses one that it has seen. */
bool frame_open_seal(const struct frame_end *end, const struct frame_header *header,
                     const uint8_t *credential, struct frame_seal *seal, struct error *error);

bool frame_check_body(const struct frame_seal *seal, const void *body, size_t size,
                      struct error *error);

#endif
