#include "accounting/node/roster.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DETAIL_ROWS = 1 << 18, MAX_PEER_ROWS = 1 << 20 };

/* Returns the empty text's index if there is no room. */
static uint32_t intern(struct roster *roster, const char *text)
{
    uint32_t i = 0;

    while (i < roster->text_count && strcmp(roster->texts[i], text) != 0)
        i++;
    if (i < roster->text_count)
        return i;
    if (i == ROSTER_MAX_TEXTS || !(roster->texts[i] = strdup(text)))
        return 0;
    return roster->text_count++;
}

struct roster *roster_create(uint32_t task_count, bool detail)
{
    struct roster *const roster = calloc(1, sizeof *roster);

    if (!roster)
        return NULL;
    roster->detail = detail;
    roster->task_count = task_count > 0 ? task_count : 1;
    roster->tasks = calloc(roster->task_count, sizeof *roster->tasks);
    intern(roster, "");
    if (roster->tasks && roster->text_count == 1)
        return roster;
    roster_destroy(roster);
    return NULL;
}

void roster_destroy(struct roster *roster)
{
    if (!roster)
        return;
    for (size_t i = 0; i < roster->rank_count; i++) {
        calls_clear(&roster->ranks[i].calls);
        regions_clear(&roster->ranks[i].regions);
        peers_clear(&roster->ranks[i].peers);
    }
    for (size_t i = 0; i < roster->text_count; i++)
        free(roster->texts[i]);
    calls_clear(&roster->calls);
    regions_clear(&roster->regions);
    free(roster->ranks);
    free(roster->tasks);
    free(roster);
}

struct task *roster_task(struct roster *roster, uint64_t claimed)
{
    return &roster->tasks[claimed < roster->task_count ? claimed : 0];
}

void roster_note(struct task *task, const char *note)
{
    if (!*task->note)
        snprintf(task->note, sizeof task->note, "%.*s", (int)sizeof task->note - 1, note);
}

void roster_refuse(struct roster *roster, struct task *task, const char *reason)
{
    roster->refused += roster->refused < UINT32_MAX;
    roster_note(task, reason);
}

static bool make_room(struct roster *roster)
{
    if (roster->rank_count < roster->rank_room)
        return true;
    const size_t room = roster->rank_room ? 2 * roster->rank_room : 16;
    struct rank *const ranks =
        room <= ROSTER_MAX_RANKS ? reallocarray(roster->ranks, room, sizeof *ranks) : NULL;
    if (!ranks)
        return false;
    roster->ranks = ranks;
    roster->rank_room = room;
    return true;
}

static bool copy_contents(struct roster *copy, const struct roster *roster)
{
    memcpy(copy->tasks, roster->tasks, roster->task_count * sizeof *roster->tasks);
    copy->detail_rows = roster->detail_rows;
    copy->peer_rows = roster->peer_rows;
    copy->no_internal = roster->no_internal;
    copy->no_network = roster->no_network;
    copy->network = roster->network;
    copy->totals = roster->totals;
    copy->timeline = roster->timeline;
    copy->refused = roster->refused;
    for (; copy->text_count < roster->text_count; copy->text_count++)
        if (!(copy->texts[copy->text_count] = strdup(roster->texts[copy->text_count])))
            return false;
    for (const struct rank *rank = roster->ranks; copy->rank_count < roster->rank_count; rank++) {
        if (!make_room(copy))
            return false;
        struct rank *const twin = &copy->ranks[copy->rank_count++];
        *twin = *rank;
        twin->calls = (struct calls){0};
        twin->regions = (struct regions){0};
        peers_copy(&twin->peers, &rank->peers);
        if (!calls_add(&twin->calls, &rank->calls) || !regions_add(&twin->regions, &rank->regions))
            return false;
    }
    return calls_add(&copy->calls, &roster->calls) && regions_add(&copy->regions, &roster->regions);
}

struct roster *roster_copy(const struct roster *roster)
{
    struct roster *const copy = roster_create(roster->task_count, roster->detail);

    if (copy && copy_contents(copy, roster))
        return copy;
    roster_destroy(copy);
    return NULL;
}

static void keep_detail(struct roster *roster, struct rank *rank, const struct reading *reading)
{
    if (roster->detail_rows + reading->calls.count + reading->regions.count > MAX_DETAIL_ROWS ||
        !calls_add(&rank->calls, &reading->calls) ||
        !regions_add(&rank->regions, &reading->regions))
        rank->note = intern(roster, "no room for its own tables");
    roster->detail_rows += rank->calls.count + rank->regions.count;
}

/* Which peers are on this node is known only when all its ranks are in. */
static void keep_tables(struct roster *roster, struct rank *rank, const struct reading *reading)
{
    if (roster->peer_rows + reading->peers.count <= MAX_PEER_ROWS)
        peers_copy(&rank->peers, &reading->peers);
    roster->peer_rows += rank->peers.count;
    if (!regions_add(&roster->regions, &reading->regions))
        rank->note = intern(roster, "no room for its regions");
    if (*reading->header.no_internal)
        roster->no_internal = intern(roster, reading->header.no_internal);
    if (roster->detail)
        keep_detail(roster, rank, reading);
}

void roster_add(struct roster *roster, const struct reading *reading, struct task *task, pid_t pid,
                Record__Source source)
{
    const struct ledger_header *const header = &reading->header;

    if (header->state == LEDGER_STARTING || header->size == 0) {
        roster_note(task, *header->note                        ? header->note
                          : source == RECORD__SOURCE__SNAPSHOT ? "it is in MPI_Init"
                                                               : "it did not get through MPI_Init");
        return;
    }
    if (!make_room(roster) || !calls_add(&roster->calls, &reading->calls)) {
        roster_refuse(roster, task, "too many ranks or functions in one step");
        return;
    }
    struct rank *const rank = &roster->ranks[roster->rank_count++];
    *rank = (struct rank){
        .token = header->token,
        .run = header->run,
        .start = header->init_start,
        .earlier = header->earlier,
        .rank = header->rank,
        .size = header->size,
        .task = (uint32_t)(task - roster->tasks),
        .pid = pid ? pid : (pid_t)header->pid,
        .program = intern(roster, header->program),
        .library = intern(roster, header->library),
        .note = intern(roster, header->note),
        .last_call = intern(roster, header->state == LEDGER_FINALIZING ? "MPI_Finalize"
                                                                       : reading->last_call),
        .cpus = intern(roster, header->cpus),
        .last_call_ns = reading->last_call_ns,
        .source = source,
        .sampled = reading->sampled,
        .unfinished = header->state == LEDGER_RUNNING && source != RECORD__SOURCE__SNAPSHOT,
        .metrics = reading->metrics,
    };
    metrics_fold(&roster->totals, &reading->metrics);
    task->ranks++;
    keep_tables(roster, rank, reading);
}

void roster_set_network(struct roster *roster, const struct metrics *network, const char *problem)
{
    roster->network = *network;
    roster->no_network = intern(roster, problem);
}

bool roster_has(const struct roster *roster, uint64_t token)
{
    for (size_t i = 0; i < roster->rank_count; i++)
        if (roster->ranks[i].token == token)
            return true;
    return false;
}
