#include "accounting/node/tally.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DETAIL_ROWS = 1 << 18 };

/* Returns the empty text's index if there is no room. */
static uint32_t intern(struct tally *tally, const char *text)
{
    uint32_t i = 0;

    while (i < tally->text_count && strcmp(tally->texts[i], text) != 0)
        i++;
    if (i < tally->text_count)
        return i;
    if (i == TALLY_MAX_TEXTS || !(tally->texts[i] = strdup(text)))
        return 0;
    return tally->text_count++;
}

struct tally *tally_create(uint32_t task_count, bool detail)
{
    struct tally *const tally = calloc(1, sizeof *tally);

    if (!tally)
        return NULL;
    tally->detail = detail;
    tally->task_count = task_count > 0 ? task_count : 1;
    tally->tasks = calloc(tally->task_count, sizeof *tally->tasks);
    intern(tally, "");
    if (tally->tasks && tally->text_count == 1)
        return tally;
    tally_destroy(tally);
    return NULL;
}

void tally_destroy(struct tally *tally)
{
    if (!tally)
        return;
    for (size_t i = 0; i < tally->rank_count; i++)
        calls_clear(&tally->ranks[i].calls);
    for (size_t i = 0; i < tally->text_count; i++)
        free(tally->texts[i]);
    calls_clear(&tally->calls);
    free(tally->ranks);
    free(tally->tasks);
    free(tally);
}

struct task *tally_task(struct tally *tally, uint64_t claimed)
{
    return &tally->tasks[claimed < tally->task_count ? claimed : 0];
}

void tally_note(struct task *task, const char *note)
{
    if (!*task->note)
        snprintf(task->note, sizeof task->note, "%.*s", (int)sizeof task->note - 1, note);
}

void tally_refuse(struct tally *tally, struct task *task, const char *reason)
{
    tally->refused += tally->refused < UINT32_MAX;
    tally_note(task, reason);
}

static bool make_room(struct tally *tally)
{
    if (tally->rank_count < tally->rank_room)
        return true;
    const size_t room = tally->rank_room ? 2 * tally->rank_room : 16;
    struct rank *const ranks =
        room <= TALLY_MAX_RANKS ? reallocarray(tally->ranks, room, sizeof *ranks) : NULL;
    if (!ranks)
        return false;
    tally->ranks = ranks;
    tally->rank_room = room;
    return true;
}

static void keep_detail(struct tally *tally, struct rank *rank, const struct calls *calls)
{
    if (tally->detail_rows + calls->count <= MAX_DETAIL_ROWS && calls_add(&rank->calls, calls))
        tally->detail_rows += calls->count;
    else
        rank->note = intern(tally, "no room for its own table of calls");
}

void tally_add(struct tally *tally, const struct reading *reading, struct task *task, pid_t pid,
               Record__Source source)
{
    const struct ledger_header *const header = &reading->header;

    if (header->state == LEDGER_STARTING || header->size == 0) {
        tally_note(task, *header->note ? header->note : "it did not get through MPI_Init");
        return;
    }
    if (!make_room(tally) || !calls_add(&tally->calls, &reading->calls)) {
        tally_refuse(tally, task, "too many ranks or functions in one step");
        return;
    }
    struct rank *const rank = &tally->ranks[tally->rank_count++];
    *rank = (struct rank){
        .token = header->token,
        .run = header->run,
        .start = header->init_start,
        .rank = header->rank,
        .size = header->size,
        .task = (uint32_t)(task - tally->tasks),
        .pid = pid ? pid : (pid_t)header->pid,
        .program = intern(tally, header->program),
        .library = intern(tally, header->library),
        .note = intern(tally, header->note),
        .last_call =
            intern(tally, header->state == LEDGER_FINALIZING ? "MPI_Finalize" : reading->last_call),
        .source = source,
        .sampled = reading->sampled,
        .unfinished = header->state == LEDGER_RUNNING,
        .metrics = reading->metrics,
    };
    task->ranks++;
    if (tally->detail)
        keep_detail(tally, rank, &reading->calls);
}

bool tally_has(const struct tally *tally, uint64_t token)
{
    for (size_t i = 0; i < tally->rank_count; i++)
        if (tally->ranks[i].token == token)
            return true;
    return false;
}
