/* All that a node has learnt about a step: its tasks, and the ranks that have ended. */
#ifndef MPIACCT_NODE_ROSTER_H
#define MPIACCT_NODE_ROSTER_H

#include <sys/types.h>

#include "accounting/node/reading.h"
#include "accounting/node/timeline.h"

enum { ROSTER_MAX_RANKS = 1 << 17, ROSTER_MAX_TEXTS = 4096 };

struct task {
    pid_t pid;       /* 0 until it has started */
    uint32_t number; /* within the step */
    uint32_t ranks;  /* those that ran under it */
    struct metrics usage;
    char note[LEDGER_TEXT_SIZE];
};

/* Its texts are indices into roster.texts, where 0 is the empty text. */
struct rank {
    uint64_t token;
    uint64_t run;
    uint64_t start;
    struct usage earlier; /* see the ledger */
    uint32_t rank;
    uint32_t size;
    uint32_t task;
    pid_t pid;
    uint32_t program;
    uint32_t library;
    uint32_t note;
    uint32_t cpus;
    uint32_t last_call;
    uint64_t last_call_ns;
    Record__Source source;
    bool sampled;
    bool unfinished;
    struct metrics metrics;
    struct peers peers;
    struct calls calls; /* these two only with detail */
    struct regions regions;
};

struct roster {
    bool detail;
    struct task *tasks;
    uint32_t task_count;
    struct rank *ranks;
    size_t rank_count;
    size_t rank_room;
    size_t detail_rows;
    size_t peer_rows;
    struct metrics totals; /* of the ranks */
    struct calls calls;
    struct regions regions;
    struct timeline timeline;
    uint32_t no_internal;
    uint32_t no_network;
    struct metrics network;
    char *texts[ROSTER_MAX_TEXTS];
    uint32_t text_count;
    uint32_t refused;
};

struct roster *roster_create(uint32_t task_count, bool detail);
struct roster *roster_copy(const struct roster *roster);
void roster_destroy(struct roster *roster);

/* The task that a job's process claims to run under. Any number gives a task. */
struct task *roster_task(struct roster *roster, uint64_t claimed);

/* Notes why a process under a task was not counted. The first note stays. */
void roster_note(struct task *task, const char *note);

/* Counts a ledger as refused, and notes why. */
void roster_refuse(struct roster *roster, struct task *task, const char *reason);

/* Adds a rank, or refuses it if it is past a limit. pid is 0 if we have not seen the process. */
void roster_add(struct roster *roster, const struct reading *reading, struct task *task, pid_t pid,
                Record__Source source);

/* problem is empty if network is known. */
void roster_set_network(struct roster *roster, const struct metrics *network, const char *problem);

bool roster_has(const struct roster *roster, uint64_t token);

#endif
