/* Plays many nodes that deliver synthetic records. Like a node, each sender makes a connection for
 * each record, and sends the record again until a collector has acknowledged it. */
#include <inttypes.h>
#include <munge.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "accounting/wire/link.h"
#include "bench/synthetic.h"
#include "common/clock.h"

enum { STACK_SIZE = 128 << 10, PATIENCE_SECONDS = 60, RETRY_US = 100000, JOBS_AT_ONCE = 500 };

static int first_job = 1;
static int records = 1000;
static int nodes;
static int senders = 200;
static int rate;
static gboolean snapshots;

#define NUMBER(name, variable, help)                         \
    {                                                        \
        name, 0, 0, G_OPTION_ARG_INT, &(variable), help, "N" \
    }

static const GOptionEntry options[] = {
    NUMBER("job", first_job, "the first job id"),
    NUMBER("records", records, "send this many records of small steps"),
    NUMBER("nodes", nodes, "instead, send one step of two hours on this many nodes of 128 ranks"),
    {"snapshots", 0, 0, G_OPTION_ARG_NONE, &snapshots, "that step is still running", NULL},
    NUMBER("senders", senders, "how many send at the same time"),
    NUMBER("rate", rate, "records a second; without this, as fast as they are taken"),
    {0},
};

static struct config config;
static GPtrArray *load;
static uint64_t *waits; /* for each record, from when it was due until it was stored */
static atomic_uint taken;
static atomic_uint retries;
static pthread_barrier_t ready;
static uint64_t start;

/* Each node has a munged of its own. Thousands would overrun the one here, so they take turns. */
enum { MUNGE_TURNS = 4 };
static sem_t munge_turns;

#define IN_TURN(name, parameters, arguments)              \
    typeof(name) real_##name __asm__("__real_" #name);    \
    typeof(name) wrap_##name __asm__("__wrap_" #name);    \
    munge_err_t wrap_##name parameters                    \
    {                                                     \
        sem_wait(&munge_turns);                           \
        const munge_err_t status = real_##name arguments; \
        sem_post(&munge_turns);                           \
        return status;                                    \
    }

IN_TURN(munge_encode, (char **text, munge_ctx_t context, const void *data, int size),
        (text, context, data, size))
IN_TURN(munge_decode,
        (const char *text, munge_ctx_t context, void **data, int *size, uid_t *uid, gid_t *gid),
        (text, context, data, size, uid, gid))

static void make_big_step(uint64_t now)
{
    struct synthetic_job job = synthetic_job((uint32_t)first_job, 0);

    job.program = 1; /* its ranks differ in every count */
    job.nodes = (uint32_t)nodes;
    job.ranks_per_node = 128;
    job.step_seconds = 7200;
    job.snapshot = snapshots;
    job.start = now - job.step_seconds;
    for (uint32_t node = 0; node < job.nodes; node++)
        g_ptr_array_add(load, synthetic_record(&job, 0, node));
}

/* A step's nodes come together, and the steps of one job far apart. */
static void make_stream(uint64_t now)
{
    struct {
        struct synthetic_job job;
        uint32_t step;
    } running[JOBS_AT_ONCE] = {0};
    uint32_t id = (uint32_t)first_job;

    for (size_t i = 0; load->len < (unsigned)records; i = (i + 1) % JOBS_AT_ONCE) {
        struct synthetic_job *const job = &running[i].job;
        if (running[i].step == job->steps) {
            *job = synthetic_job(id++, 0);
            job->start = now - (uint64_t)job->steps * job->step_seconds;
            running[i].step = 0;
        }
        for (uint32_t node = 0; node < job->nodes && load->len < (unsigned)records; node++)
            g_ptr_array_add(load, synthetic_record(job, running[i].step, node));
        running[i].step++;
    }
}

static void deliver(GBytes *record)
{
    const uint64_t deadline = monotonic_ns() + PATIENCE_SECONDS * NS_PER_S;
    struct error error = {"a record was rejected"};

    while (monotonic_ns() < deadline) {
        struct link *const link = link_create(&config, &error);
        struct link_reply reply;
        const bool stored = link &&
                            link_ask(link, FRAME_RECORD, g_bytes_get_data(record, NULL),
                                     g_bytes_get_size(record), &reply, deadline, &error) &&
                            reply.type == FRAME_STORED;
        link_destroy(link);
        if (stored)
            return;
        retries++;
        g_usleep(RETRY_US);
    }
    fprintf(stderr, "load: %s\n", error.text);
    _Exit(EXIT_FAILURE);
}

static void *send_some(void *unused)
{
    pthread_barrier_wait(&ready);
    for (unsigned i; (i = taken++) < load->len;) {
        const uint64_t due = rate > 0 ? start + i * NS_PER_S / (uint64_t)rate : monotonic_ns();
        if (rate > 0)
            g_usleep(elapsed(monotonic_ns(), due) / NS_PER_US);
        deliver(load->pdata[i]);
        waits[i] = elapsed(due, monotonic_ns());
    }
    return unused;
}

static double send_all(void)
{
    pthread_t *const threads = g_new(pthread_t, (size_t)senders);
    pthread_attr_t small;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, STACK_SIZE);
    pthread_barrier_init(&ready, NULL, (unsigned)senders + 1);
    for (int i = 0; i < senders; i++)
        if (pthread_create(&threads[i], &small, send_some, NULL) != 0)
            g_error("cannot start sender %d", i);
    start = monotonic_ns();
    pthread_barrier_wait(&ready);
    for (int i = 0; i < senders; i++)
        pthread_join(threads[i], NULL);
    g_free(threads);
    return (double)elapsed(start, monotonic_ns()) / NS_PER_S;
}

static int compare(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* With what the store must now hold. */
static void report(double seconds, uint64_t cpu_ns)
{
    uint64_t ranks = 0;
    uint64_t sent = 0;

    for (unsigned i = 0; i < load->len; i++) {
        Record__Node *const record = record__node__unpack(NULL, g_bytes_get_size(load->pdata[i]),
                                                          g_bytes_get_data(load->pdata[i], NULL));
        ranks += record->n_ranks;
        sent += record_get_metrics(record->totals).value[METRIC_SENT];
        record_destroy(record);
    }
    qsort(waits, load->len, sizeof *waits, compare);
    printf("records=%u ranks=%" PRIu64 " sent=%" PRIu64 " seconds=%.2f rate=%.0f retries=%u"
           " wait_ms=%" PRIu64 " wait_p99_ms=%" PRIu64 " cpu_us=%" PRIu64 "\n",
           load->len, ranks, sent, seconds, load->len / seconds, retries,
           waits[load->len / 2] / NS_PER_MS, waits[load->len - 1 - load->len / 100] / NS_PER_MS,
           cpu_ns / NS_PER_US / load->len);
}

int main(int argc, char **argv)
{
    g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
    struct error error = {"see --help"};

    g_option_context_add_main_entries(parser, options, NULL);
    if (!g_option_context_parse(parser, &argc, &argv, NULL) || records < 1 || senders < 1 ||
        !config_load(&config, NULL, &error)) {
        fprintf(stderr, "load: %s\n", error.text);
        return EXIT_FAILURE;
    }
    signal(SIGPIPE, SIG_IGN); /* from libmunge, if munged has tired of a slow sender */
    sem_init(&munge_turns, false, MUNGE_TURNS);
    config_add_slurm(&config);
    load = g_ptr_array_new();
    (nodes > 0 ? make_big_step : make_stream)(wall_us() / US_PER_S);
    waits = g_new(uint64_t, load->len);
    const uint64_t cpu_before = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
    const double seconds = send_all();
    report(seconds, clock_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_before);
    return EXIT_SUCCESS;
}
