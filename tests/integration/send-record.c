/* Sends made-up records to the collector as a node would, and prints each verdict. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "accounting/wire/link.h"
#include "common/clock.h"
#include "tests/unit/made_up.h"

static struct made_up record = {.ranks = 1, .sent = 100, .window = 4, .mpi_time = 1};
static int jobs = 1;
static int days_ago;
static gboolean cut;

#define NUMBER(name, variable, help)                         \
    {                                                        \
        name, 0, 0, G_OPTION_ARG_INT, &(variable), help, "N" \
    }

static const GOptionEntry options[] = {
    NUMBER("job", record.job, "the raw job id"),
    NUMBER("jobs", jobs, "send a record for each of this many jobs, from that id on"),
    NUMBER("nodes", record.nodes, "send the records of a step with this many nodes, all at once"),
    NUMBER("step", record.step, "the step"),
    NUMBER("uid", record.uid, "the job's user"),
    NUMBER("ranks", record.ranks, "the node's ranks, each of which sent 100 bytes"),
    NUMBER("run-size", record.run_size, "the ranks to expect"),
    NUMBER("format", record.format, "the record's format"),
    NUMBER("days-ago", days_ago, "when the step ran"),
    {"cut", 0, 0, G_OPTION_ARG_NONE, &cut, "leave off the record's end", NULL},
    {0},
};

static bool send_one(struct link *link, const struct made_up *one, struct error *error)
{
    g_autoptr(GBytes) packed = made_up_pack(one);
    const uint64_t deadline = monotonic_ns() + 10 * NS_PER_S;
    struct link_reply reply;

    if (!link_ask(link, FRAME_RECORD, g_bytes_get_data(packed, NULL),
                  g_bytes_get_size(packed) - (cut ? 5 : 0), &reply, deadline, error))
        return false;
    if (reply.type != FRAME_STORED)
        return fail(error, "rejected: %s", (const char *)reply.body + FRAME_DIGEST_SIZE);
    printf("stored %u\n", one->job);
    return fflush(stdout) == 0;
}

static bool send_all(const struct config *config, struct made_up one, struct error *error)
{
    struct link *const link = link_create(config, error);
    bool ok = link != NULL;

    for (int i = 0; ok && i < jobs; i++, one.job++)
        ok = send_one(link, &one, error);
    link_destroy(link);
    return ok;
}

static pthread_barrier_t step_end;

static void *be_node(void *config)
{
    static int count;
    const uint32_t index = (uint32_t)g_atomic_int_add(&count, 1);
    g_autofree char *name = g_strdup_printf("n%u", index);
    struct made_up one = record;
    struct error error;

    one.id = index + 1;
    one.node = name;
    one.first_rank = index * one.ranks;
    one.run_size = one.nodes * one.ranks;
    pthread_barrier_wait(&step_end);
    return send_all(config, one, &error) ? NULL : g_strdup(error.text);
}

static bool send_at_once(struct config *config, struct error *error)
{
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    const uint32_t count = record.nodes;
    bool ok = true;

    pthread_barrier_init(&step_end, NULL, count);
    for (uint32_t i = 0; i < count; i++)
        g_ptr_array_add(threads, g_thread_new("node", be_node, config));
    for (uint32_t i = 0; i < count; i++) {
        g_autofree char *problem = g_thread_join(threads->pdata[i]);
        if (problem)
            ok = fail(error, "%s", problem);
    }
    return ok;
}

int main(int argc, char **argv)
{
    g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
    struct error error = {"see --help"};
    struct config config = {0};

    record.start = wall_us() / US_PER_S - 1;
    g_option_context_add_main_entries(parser, options, NULL);
    bool ok =
        g_option_context_parse(parser, &argc, &argv, NULL) && config_load(&config, NULL, &error);
    if (ok) {
        record.run = record.step;
        record.start -= (uint64_t)days_ago * 24 * 3600;
        config_add_slurm(&config);
        ok = record.nodes ? send_at_once(&config, &error) : send_all(&config, record, &error);
    }
    if (!ok)
        puts(error.text);
    config_clear(&config);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
