/* Records come back as they went in, and add up the same in batches of any size. */
#include <string.h>

#include "accounting/model/packing.h"
#include "accounting/store/blob.h"
#include "accounting/store/records.h"
#include "bench/synthetic.h"
#include "tests/unit/scratch_store.h"

static GBytes *pack(const Record__Node *record)
{
    GByteArray *const bytes = g_byte_array_new();

    packing_append(bytes, &record->base);
    return g_byte_array_free_to_bytes(bytes);
}

static Record__Node *unpack(GBytes *packed)
{
    return record__node__unpack(NULL, g_bytes_get_size(packed), g_bytes_get_data(packed, NULL));
}

static void scramble(uint64_t **list, size_t *length, uint64_t most, uint64_t *seed)
{
    *length = random_below(seed, most);
    *list = g_renew(uint64_t, *list, *length);
    for (size_t i = 0; i < *length; i++)
        (*list)[i] = (random_below(seed, UINT64_MAX) >> random_below(seed, 64)) - 1;
}

TEST(a_blob_gives_back_the_very_record_and_a_cut_one_nothing)
{
    struct error error;

    for (uint64_t round = 1, seed = 1; round <= 200; round++) {
        const struct synthetic_job job = synthetic_job((uint32_t)round, 1000);
        g_autoptr(GBytes) usual = synthetic_record(&job, 0, 0);
        Record__Node *record = unpack(usual);
        for (size_t i = 0; round % 2 && i < record->n_ranks; i++) {
            Record__Values *const values = record->ranks[i]->values;
            record->ranks[i]->rank = (uint32_t)random_below(&seed, UINT32_MAX);
            scramble(&values->value, &values->n_value, 80, &seed);
        }
        if (round % 3 == 0)
            scramble(&record->timeline->sent, &record->timeline->n_sent, 6000, &seed);
        g_autoptr(GBytes) before = pack(record);
        g_autoptr(GBytes) blob = blob_pack(record);
        const size_t size = g_bytes_get_size(blob);
        record_destroy(record);
        assert_true(blob_unpack(g_bytes_get_data(blob, NULL), size, &record, &error));
        g_autoptr(GBytes) after = pack(record);
        record_destroy(record);
        assert_true(g_bytes_equal(before, after));

        g_autoptr(GBytes) plain = packing_expand(g_bytes_get_data(blob, NULL), size, SIZE_MAX);
        g_autoptr(GBytes) cut = packing_compress(g_bytes_get_data(plain, NULL),
                                                 random_below(&seed, g_bytes_get_size(plain)));
        assert_false(
            blob_unpack(g_bytes_get_data(cut, NULL), g_bytes_get_size(cut), &record, &error));
    }
}

static void add_noise(Record__Node *record)
{
    static char noise[20 << 20];
    uint64_t seed = 1;

    for (size_t i = 0; i + 1 < sizeof noise; i++)
        noise[i] = (char)(1 + random_below(&seed, 255));
    record->no_network = noise;
}

TEST(a_record_past_the_default_max_allowed_packet_is_kept)
{
    const struct made_up large = {.job = 1, .ranks = 1, .edit = add_noise};
    g_autoptr(GBytes) before = made_up_pack(&large);
    struct error error;

    scratch_add(&large);
    Record__Node *const record = records_load(scratch.store, 1);
    assert_true(sql_finish(scratch.store, &error));
    g_autoptr(GBytes) after = pack(record);
    record_destroy(record);
    assert_true(g_bytes_equal(before, after));
    ADD(.job = 1, .ranks = 1, .sequence = 1);
    assert_int_equal(sql_value(sql_start(scratch.store, "SELECT COUNT(*) FROM pieces")), 1);
}

static void name_other_cluster(Record__Node *record)
{
    record->cluster = "Other";
}

TEST(clusters_keep_their_records_apart)
{
    ADD(.job = 1, .ranks = 1, .sent = 1);
    ADD(.job = 1, .ranks = 1, .sent = 2, .sequence = 1, .edit = name_other_cluster);
    ADD(.job = 1, .step = 1, .ranks = 1, .sent = 10);
    assert_string_equal(SHOW("1", "Cluster,Sent"), "demo|11\nother|2\n");
}

TEST(a_name_that_fits_no_key_is_rejected_alone)
{
    g_autofree char *name = g_strnfill(SQL_KEY_TEXT_MAX + 1, 'n');
    g_autoptr(GBytes) packed = made_up_pack(&(struct made_up){.job = 1, .node = name});
    struct error error;

    assert_null(
        arrival_create(CLUSTER, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed), &error));
    ADD(.job = 1, .ranks = 1, .node = name + 1, .program = "\xff\xfe'");
    assert_string_equal(SHOW("1", "Ranks"), "1\n");
}

/* Snapshots, repeats, requeues, and runs that span steps or change their ids. */
static struct arrival *random_arrival(uint64_t *seed)
{
    static const char *const nodes[] = {"n1", "n2", "N1"};
    struct made_up record = {.nodes = 3, .run_size = 9, .start = 1000};
    struct error error;

    record.job = 1 + (uint32_t)random_below(seed, 12);
    record.step = (uint32_t)random_below(seed, 3);
    record.node = nodes[random_below(seed, 3)];
    record.id = random_below(seed, 8) == 0;
    record.sequence = (uint32_t)random_below(seed, 5);
    record.snapshot = record.sequence < 3;
    record.run = random_below(seed, 3);
    record.ranks = 1 + (uint32_t)random_below(seed, 3);
    record.noise = 1 + random_below(seed, 1000);
    g_autoptr(GBytes) packed = made_up_pack(&record);
    return arrival_create(CLUSTER, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed),
                          &error);
}

/* Returns what mpiacct prints of a new store. */
static char *fill(const char *name, struct arrival **arrivals, size_t count, size_t batch)
{
    static const char jobs[] = "1,2,3,4,5,6,7,8,9,10,11,12";
    struct error error = {""};
    size_t added = 0;

    store_destroy(scratch.store);
    g_free(scratch.path);
    scratch.path = scratch_location(name);
    scratch.store = store_create(scratch.path, STORE_SERVE, &error);
    for (size_t i = 0; i < count; i += batch) {
        store_begin(scratch.store);
        added += store_add_all(scratch.store, arrivals + i, MIN(batch, count - i));
        store_commit(scratch.store, &error);
    }
    assert_string_equal(error.text, "");
    assert_in_range(added, count / 3, count - 1);
    g_autofree char *steps =
        g_strdup(SHOW(jobs, "JobID,Sent,MaxRSS,Ranks,RanksExpected,LoadBalance", .steps = true,
                      .duplicates = true));
    return g_strdup_printf("%zu\n%s%s", added, steps,
                           SHOW(jobs, "JobID,Node,Sent", VIEW_NODES, .duplicates = true));
}

TEST(a_batch_does_what_its_records_do_one_by_one)
{
    struct arrival *arrivals[500];
    uint64_t seed = 6;

    for (size_t i = 0; i < G_N_ELEMENTS(arrivals); i++)
        arrivals[i] = random_arrival(&seed);
    g_autofree char *singly = fill("singly", arrivals, G_N_ELEMENTS(arrivals), 1);
    g_autofree char *some = fill("few", arrivals, G_N_ELEMENTS(arrivals), 90);
    g_autofree char *all = fill("whole", arrivals, G_N_ELEMENTS(arrivals), G_N_ELEMENTS(arrivals));
    assert_string_equal(some, singly);
    assert_string_equal(all, singly);
    for (size_t i = 0; i < G_N_ELEMENTS(arrivals); i++)
        arrival_destroy(arrivals[i]);
}

static void add_runs(Record__Node *record)
{
    enum { RUNS = 9000 };
    static Record__Run runs[RUNS];
    static Record__Run *list[RUNS];

    for (size_t i = 0; i < RUNS; i++) {
        runs[i] = *record->runs[0];
        runs[i].id = i;
        list[i] = &runs[i];
    }
    record->runs = list;
    record->n_runs = RUNS;
}

TEST(a_batch_that_overfills_the_sheet_adds_up)
{
    struct arrival *arrivals[2];
    struct error error;

    for (uint32_t i = 0; i < 2; i++) {
        g_autoptr(GBytes) packed = made_up_pack(&(struct made_up){.job = 1,
                                                                  .node = i ? "n2" : "n1",
                                                                  .nodes = 2,
                                                                  .ranks = 1,
                                                                  .run_size = 2,
                                                                  .edit = add_runs});
        arrivals[i] = arrival_create(CLUSTER, g_bytes_get_data(packed, NULL),
                                     g_bytes_get_size(packed), &error);
    }
    store_begin(scratch.store);
    store_add_all(scratch.store, arrivals, 2);
    assert_true(store_commit(scratch.store, &error));
    assert_string_equal(SHOW("1", "Ranks,RanksExpected", .duplicates = true), "2|18000\n");
    arrival_destroy(arrivals[0]);
    arrival_destroy(arrivals[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blob_gives_back_the_very_record_and_a_cut_one_nothing),
        STORE_TEST(a_record_past_the_default_max_allowed_packet_is_kept),
        STORE_TEST(clusters_keep_their_records_apart),
        STORE_TEST(a_name_that_fits_no_key_is_rejected_alone),
        STORE_TEST(a_batch_does_what_its_records_do_one_by_one),
        STORE_TEST(a_batch_that_overfills_the_sheet_adds_up),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
