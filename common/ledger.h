/* The ledger: one rank's counters, in shared memory that outlives the rank.
 *
 * It is a header and a list of entries that only grows, so its first ledger_size() bytes are the
 * whole of it. Those same bytes are what the rank publishes through PMIx. A ledger never leaves
 * its node and is never stored: change LEDGER_MAGIC with the layout. The job can write anything
 * here, so a reader trusts none of it. Times are nanoseconds of CLOCK_MONOTONIC. */
#ifndef MPIACCT_COMMON_LEDGER_H
#define MPIACCT_COMMON_LEDGER_H

#include <stddef.h>
#include <stdint.h>

#include "common/usage.h"

#define LEDGER_MAGIC (UINT64_C(0x336c74636169706d) + USAGE_COUNT)

enum {
    LEDGER_MAX_ENTRIES = 32768,
    LEDGER_MAX_REGIONS = 4096,
    LEDGER_NAME_SIZE = 36,
    LEDGER_TEXT_SIZE = 128,
    /* Class 0 is for no bytes, and class c for 2^(c-1) to 2^c - 1. The last has no upper end. */
    SIZE_CLASSES = 44,
};

enum ledger_state { LEDGER_STARTING, LEDGER_RUNNING, LEDGER_FINALIZING, LEDGER_FINISHED };

struct ledger_header {
    uint64_t magic;
    uint64_t token; /* tells this ledger from the node's others */
    uint32_t used;  /* entries handed out; may pass LEDGER_MAX_ENTRIES */
    uint32_t state;
    uint32_t pid;
    uint32_t task; /* the Slurm task that it runs under, numbered within the node */

    uint64_t run; /* the same in all ranks of one MPI_COMM_WORLD */
    uint32_t rank;
    uint32_t size;           /* 0 until MPI is up */
    uint32_t concurrent;     /* its threads may be in MPI at the same time */
    uint32_t published;      /* the step's PMIx server has a copy */
    uint32_t internal_known; /* the cells have their internal traffic */

    uint64_t init_start;
    uint64_t window_start;
    uint64_t window_end;
    uint64_t finalize_end;

    struct usage earlier; /* of the children that it had had before, as a shell that ran exec */
    struct usage usage; /* its own reading, less that, taken as it ends. The peak is 0 until then */

    char program[LEDGER_TEXT_SIZE];
    char library[LEDGER_TEXT_SIZE];
    char cpus[LEDGER_TEXT_SIZE];        /* that it was bound to, as in "0-3,8" */
    char note[LEDGER_TEXT_SIZE];        /* why the counts are not whole */
    char no_internal[LEDGER_TEXT_SIZE]; /* why that was asked for in vain */
};

enum ledger_entry_kind { ENTRY_UNFINISHED, ENTRY_THREAD, ENTRY_CELL, ENTRY_PEERS, ENTRY_REGION };
/* FUNCTION_POINT is for point-to-point calls and those on requests. Files' bytes are no traffic. */
enum function_kind { FUNCTION_PLAIN, FUNCTION_POINT, FUNCTION_COLLECTIVE, FUNCTION_FILE };

/* The MPI time of one thread. When it ends, the next new thread takes the entry over. */
struct ledger_thread {
    uint32_t open_call; /* the function that it is in, or 0 */
    uint32_t sampled;   /* some calls were not timed */
    int64_t mpi_ns;     /* up to counted_until */
    uint64_t counted_until;
    uint64_t earlier_ns;         /* of the threads that had the entry before: their sum */
    uint64_t earlier_busiest_ns; /* and their greatest */
};

/* One thread's calls of one function in one size class. A receive moves to the class of what
 * arrived, perhaps in another thread, so calls only makes sense added up modulo 2^64. */
struct ledger_cell {
    uint64_t calls;
    uint64_t sent;
    uint64_t received;
    uint64_t messages;
    uint64_t measured_ns;
    uint64_t estimated_ns; /* for the calls that were not timed; right only in proportion */
    uint64_t least_ns;
    uint64_t greatest_ns; /* 0 if no call was timed */
    uint64_t internal_sent;
    uint64_t internal_messages;
    uint16_t function; /* from 1; has meaning only within this ledger */
    uint8_t size_class;
    uint8_t function_kind;
    char name[LEDGER_NAME_SIZE];
};

/* One thread's point-to-point and one-sided traffic to one rank of MPI_COMM_WORLD. */
struct ledger_peer {
    uint64_t sent;
    uint64_t messages;
    uint32_t rank;
};
#define LEDGER_PEER_OUTSIDE UINT32_MAX /* in another run */
#define LEDGER_PEER_UNKNOWN (UINT32_MAX - 1)
enum { PEERS_PER_ENTRY = 5 };

/* One thread's region. While it is open, the rank's counters and the time at its beginning have
 * been taken off, modulo 2^64. */
struct ledger_region {
    uint64_t entries;
    uint64_t time_ns;
    uint64_t mpi_ns;
    uint64_t sent;
    uint64_t received;
    uint64_t messages;
    uint64_t misnested;
    uint32_t parent; /* the index of its entry, or UINT32_MAX */
    uint32_t open;
    char name[LEDGER_NAME_SIZE];
};

/* Two cache lines each, so that no two threads write to one. */
struct ledger_entry {
    _Alignas(128) union {
        struct ledger_thread thread;
        struct ledger_cell cell;
        struct ledger_peer peers[PEERS_PER_ENTRY];
        struct ledger_region region;
    };
    uint32_t kind; /* set last */
};
_Static_assert(sizeof(struct ledger_entry) == 128, "an entry is two cache lines");

struct ledger {
    struct ledger_header header;
    struct ledger_entry entries[LEDGER_MAX_ENTRIES];
};

static inline size_t ledger_entry_count(const struct ledger_header *header)
{
    return header->used < LEDGER_MAX_ENTRIES ? header->used : LEDGER_MAX_ENTRIES;
}

static inline size_t ledger_size(const struct ledger_header *header)
{
    return offsetof(struct ledger, entries) +
           ledger_entry_count(header) * sizeof(struct ledger_entry);
}

#endif
