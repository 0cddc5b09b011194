/* What a node reads: ledgers, spool files, and a job's program and environment. */
#include <elf.h>
#include <stdlib.h>
#include <unistd.h>

#include "accounting/node/compose.h"
#include "accounting/node/preload.h"
#include "accounting/node/spool.h"
#include "common/program.h"
#include "tests/fuzz/fuzz.h"
#include "tests/unit/ledgers.h"

enum { JOB = 42, UID = 1000 };

static void sow_ledgers(void)
{
    static struct ledger ledger;

    ledger_begin(&ledger, 0, 2);
    ledger_add_thread(&ledger, NS_PER_S)->open_call = 1;
    ledger_add_cell(&ledger, "MPI_Send",
                    CELL(.calls = 2, .sent = 64, .messages = 2, .function = 1));
    fuzz_sow(&ledger, ledger_size(&ledger.header));

    ledger_add_cell(&ledger, "MPI_Bcast",
                    CELL(.calls = 1, .sent = 8, .estimated_ns = 5, .least_ns = 1, .greatest_ns = 9,
                         .size_class = 4, .function_kind = FUNCTION_COLLECTIVE));
    ledger.entries[ledger.header.used++] =
        (struct ledger_entry){.peers = {{64, 2, 1}}, .kind = ENTRY_PEERS};
    for (uint32_t i = 0; i < 2; i++)
        ledger.entries[ledger.header.used++] = (struct ledger_entry){
            .region = {1, NS_PER_S, .parent = i ? 4 : UINT32_MAX, .open = i, .name = "solve"},
            .kind = ENTRY_REGION};
    ledger.header.state = LEDGER_RUNNING;
    ledger.header.internal_known = true;
    g_strlcpy(ledger.header.cpus, "0-3,8", sizeof ledger.header.cpus);
    fuzz_sow(&ledger, ledger_size(&ledger.header));

    memset(&ledger.entries[1].cell, 0x7f, offsetof(struct ledger_cell, function));
    ledger.header.state = LEDGER_FINISHED;
    ledger.header.window_end = ledger.header.usage.value[0] =
        ledger.header.usage.value[USAGE_PEAK] = UINT64_MAX;
    ledger.header.size = UINT32_MAX;
    ledger.entries[0].thread.mpi_ns = INT64_MAX;
    fuzz_sow(&ledger, ledger_size(&ledger.header));
}

/* The ledger as two ranks, the second of which has only the first half of the entries. */
static void enrol(struct roster *roster, const uint8_t *data, size_t size)
{
    struct reading reading;
    struct error error;

    for (uint32_t i = 0; i < 2; i++) {
        if (!fuzz_outcome(reading_parse(&reading, data, size, 20 * NS_PER_S, &error), &error))
            return;
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++)
            g_assert_cmpuint(reading.metrics.value[metric], <=, METRIC_MAX);
        if (reading.header.size > 0)
            reading.header.rank = (reading.header.rank + i) % reading.header.size;
        roster_add(roster, &reading, roster_task(roster, reading.header.task), 0,
                   i ? RECORD__SOURCE__SNAPSHOT : RECORD__SOURCE__LEDGER);
        reading_clear(&reading);
        size -= (size - offsetof(struct ledger, entries)) / 2;
    }
}

static ProtobufCBinaryData record_of(const uint8_t *data, size_t size)
{
    struct roster *const roster = roster_create(2, true);
    Record__Node step = RECORD__NODE__INIT;
    ProtobufCBinaryData packed;
    struct error error;

    step.job_id = JOB;
    step.uid = UID;
    step.node = step.command = "x";
    step.node_count = step.cpus = 1;
    step.start_us = UINT64_C(1700000000) * US_PER_S;
    step.end_us = step.start_us + 20 * US_PER_S;
    roster->tasks[0].pid = 1;
    metrics_set(&roster->tasks[0].usage, METRIC_USER_CPU, US_PER_S);
    enrol(roster, data, size);
    struct roster *const copy = roster_copy(roster);
    g_assert_true(compose_record(&step, copy, &packed, &error));
    roster_destroy(copy);
    roster_destroy(roster);
    return packed;
}

/* Whatever the ledger says, the record is sound, and keeps what slurmstepd knows. */
static void run_ledger(const uint8_t *data, size_t size)
{
    const ProtobufCBinaryData packed = record_of(data, size);
    Record__Node *record;
    struct error error;

    g_assert_true(record_unpack(packed.data, packed.len, &record, &error));
    const struct metrics totals = record_get_metrics(record->totals);
    g_assert_true(record->job_id == JOB && record->uid == UID);
    g_assert_cmpuint(totals.value[METRIC_USER_CPU], >=, US_PER_S);
    g_assert_false(metrics_has(&totals, METRIC_NET_SENT));
    record_destroy(record);
    free(packed.data);
}

/* If the store failed on it, the records of other jobs would fail with it. */
static void run_job(const uint8_t *data, size_t size)
{
    const ProtobufCBinaryData packed = record_of(data, size);

    g_assert_true(fuzz_store_record(packed.data, packed.len));
    free(packed.data);
}

/* The first line is the file's name, and the rest its contents. */
static void run_spool(char *text)
{
    const struct config config = {.spool_dir = (char *)fuzz_directory, .run_dir = "/dev/null"};
    const char *const name = g_strdelimit(strsep(&text, "\n"), "/", '_');
    struct spool_state state;
    struct error error;

    if (!text || *name == '.' || !*name || strlen(name) > NAME_MAX)
        return;
    g_autofree char *path = fuzz_file(name, text, strlen(text));
    g_assert_true(spool_inspect(&config, &state, &error));
    struct spool *const spool = spool_create(&config, &error);
    g_assert_true(spool_line_up(spool, &error));
    for (const char *next; (next = spool_next(spool));) {
        ProtobufCBinaryData packed;
        if (fuzz_outcome(spool_read(spool, next, &packed, &error) == SPOOL_READ, &error))
            g_assert_true(packed.len == strlen(text) && memcmp(packed.data, text, packed.len) == 0);
        free(packed.data);
    }
    spool_destroy(spool);
    unlink(path);
}

static void sow_programs(void)
{
    const struct {
        Elf64_Ehdr header;
        Elf64_Phdr segment;
        Elf64_Shdr section;
    } program = {{ELFMAG "\2", .e_phoff = sizeof(Elf64_Ehdr), .e_phnum = 1,
                  .e_shoff = sizeof(Elf64_Ehdr) + sizeof(Elf64_Phdr), .e_shnum = 1},
                 {.p_type = PT_INTERP},
                 {.sh_type = SHT_PROGBITS, .sh_flags = SHF_ALLOC, .sh_size = 100}};

    fuzz_sow(&program, sizeof program);
}

static void run_program(const uint8_t *data, size_t size)
{
    g_autofree char *path = fuzz_file("program", data, size);

    g_assert_true(truncate(path, 64 << 20) == 0); /* only a large one is searched */
    program_obstacle(path, true);
}

static const char *get(void *variables, const char *name)
{
    return g_hash_table_lookup(variables, name);
}

static void set(void *variables, const char *name, const char *value)
{
    g_hash_table_insert(variables, (char *)name, g_strdup(value));
}

/* The values of the variables that we edit, with a | between them. */
static void run_environment(char *text)
{
    static const char *const names[] = {"LD_PRELOAD", "ASAN_OPTIONS", "APPTAINER_MOUNT",
                                        "SINGULARITY_MOUNT"};
    g_autoptr(GHashTable) variables = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    const struct environment environment = {get, set, variables};
    const struct preload preload = {"/shim.so", "/", "/"};

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        set(variables, names[i], strsep(&text, "|"));
    preload_set(&environment, &preload, true);
    g_assert_nonnull(strstr(get(variables, "LD_PRELOAD"), preload.shim));
    preload_set(&environment, &preload, false);
}

const struct target node_targets[] = {
    {"ledger", run_ledger, .sow = sow_ledgers},
    {"job", run_job, .sow = sow_ledgers},
    {"spool", .run_text = run_spool,
     .seeds = {"1.record\nx", "1-2-3+1+af63f54c86021707.record\nx"}},
    {"program", run_program, .sow = sow_programs},
    {"environment", .run_text = run_environment,
     .seeds = {"a.so:/lib/libmpi.so /shim.so|a=1:b=2|type=bind,src=/,dst=/\nx|y"}},
    {0},
};
