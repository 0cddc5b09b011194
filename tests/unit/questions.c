/* The views of sizes, regions, peers, and internal and wire traffic. */
#include <string.h>
#include <unistd.h>

#include "accounting/cli/diagnosis/pages.h"
#include "accounting/cli/diagnosis/survey.h"
#include "accounting/cli/waiting.h"
#include "tests/unit/scratch_store.h"

#define MS UINT64_C(1000000)

static const struct style table = {.layout = LAYOUT_TABLE, .no_header = true};
static const struct style with_units = {.layout = LAYOUT_PARSABLE2, .no_header = true};

/* What a view writes on standard error. The text is valid until the next call. */
static const char *remarks(const struct asked *asked)
{
    static char text[4096];
    FILE *const file = tmpfile();
    const int original = dup(STDERR_FILENO);

    dup2(fileno(file), STDERR_FILENO);
    scratch_show(asked);
    dup2(original, STDERR_FILENO);
    close(original);
    rewind(file);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    fclose(file);
    return text;
}
#define REMARKS(...) remarks(&(struct asked){.style = &table, .jobs = __VA_ARGS__})

/* Free it with free. */
static char *page_of(const char *job, void (*write_page)(FILE *, const struct profile *))
{
    struct show show;
    struct survey survey = {&show, .with_records = true};
    struct error error;
    char *text;
    size_t size;

    show_init(&show);
    show.db = scratch.path;
    assert_true(jobid_parse_list(job, show.selectors, &error));
    assert_true(survey_run(&survey, &error));
    FILE *const file = open_memstream(&text, &size);
    write_page(file, survey.profiles->pdata[0]);
    fclose(file);
    survey_clear(&survey);
    show_clear(&show);
    return text;
}

static void assert_has(const char *text, const char *part)
{
    assert_string_equal(strstr(text, part) ? part : text, part);
}

TEST(transfer_is_the_fastest_call_or_the_slow_network_whichever_is_less)
{
    Record__Call call = {.size_class = 10,
                         .calls = 10,
                         .received = 10000,
                         .time_ns = 500 * MS,
                         .has_least_ns = true,
                         .least_ns = 2000};

    assert_int_equal(waiting_transfer_ns(&call), 10 * 2000);
    call.least_ns = 50 * MS; /* the sender is late every time */
    assert_int_equal(waiting_transfer_ns(&call), 10 * (100000 + 1000 * 10));
    call.received = 0; /* as in MPI_Waitall */
    assert_int_equal(waiting_transfer_ns(&call), 10 * (100000 + 1024 * 10));
    call.has_least_ns = false;
    call.time_ns = 700;
    assert_int_equal(waiting_transfer_ns(&call), 700);
}

/* Both calls become MPI_Recv. The larger takes a quarter of a second on each rank. */
static void two_sizes(Record__Node *record)
{
    Record__Call *const large = record->calls[0];
    Record__Call *const small = record->calls[1];

    large->function = "MPI_Recv";
    large->size_class = 27;
    large->time_ns = 250 * MS * record->n_ranks;
    large->sent = 0;
    large->has_least_ns = large->has_greatest_ns = true;
    large->least_ns = 100 * MS;
    large->greatest_ns = 150 * MS;
    small->size_class = 4;
}

TEST(sizes_add_up_over_nodes_and_split_their_time)
{
    const char *const format = "Function,Size,Calls,Mean,Least,Most,EstWait,EstXfer";

    ADD(.job = 1, .nodes = 2, .ranks = 1, .sent = 10, .mpi_time = 1, .edit = two_sizes);
    ADD(.job = 1, .nodes = 2, .node = "n2", .ranks = 1, .sent = 10, .mpi_time = 1,
        .edit = two_sizes);
    assert_string_equal(SHOW("1", format, VIEW_SIZES, .style = &with_units),
                        "MPI_Recv|8|2|1.00s|||2.00s|200us\n"
                        "MPI_Recv|64M|4|125ms|100ms|150ms|100ms|400ms\n");
    assert_string_equal(SHOW("1", "Bytes,EstWait", VIEW_SIZES), "20|1.999799800\n|0.100000000\n");
    assert_has(REMARKS("1", "Rank,EstWait", VIEW_SIZES), "use --mpi-volume=detail");
    assert_has(REMARKS("1", NULL, VIEW_SIZES), "are estimates");
    ADD(.job = 2, .ranks = 2, .detail = true);
    assert_string_equal(SHOW("2", "Rank,Function,Calls", VIEW_SIZES),
                        "0|MPI_Recv|1\n0|MPI_Send|2\n1|MPI_Recv|1\n1|MPI_Send|2\n");
}

static void mark_regions(Record__Node *record)
{
    static const char *const paths[] = {"a b", "a/\033[2J|", "a"};
    static Record__Region regions[G_N_ELEMENTS(paths)];
    static Record__Region *list[G_N_ELEMENTS(paths)];

    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        regions[i] = (Record__Region){PROTOBUF_C_MESSAGE_INIT(&record__region__descriptor),
                                      (char *)paths[i],
                                      .entries = 3,
                                      .time_ns = 4 * MS,
                                      .mpi_time_ns = MS,
                                      .sent = i,
                                      .ranks = 1,
                                      .has_misnested = i == 1,
                                      .misnested = 1};
        list[i] = &regions[i];
    }
    record->regions = record->ranks[0]->regions = list;
    record->n_regions = record->ranks[0]->n_regions = G_N_ELEMENTS(paths);
}

TEST(regions_follow_their_parents_and_their_names_stay_text)
{
    ADD(.job = 1, .ranks = 1, .detail = true, .edit = mark_regions);
    ADD(.job = 1, .step = 1, .run = 1, .ranks = 1, .detail = true, .edit = mark_regions);
    assert_string_equal(SHOW("1", "RegionTree,Entries,Misnested,Sent,MPIPct", VIEW_REGIONS),
                        "a|6|0|4|25.0\n  \\x1b[2J\\x7c|6|2|2|25.0\na b|6|0|0|25.0\n");
    assert_string_equal(SHOW("1.1", "Rank,Region,RegionTime", VIEW_REGIONS),
                        "0|a|00:00.004\n0|a/\\x1b[2J\\x7c|00:00.004\n0|a b|00:00.004\n");
    assert_string_equal(REMARKS("1", NULL, VIEW_REGIONS),
                        "mpiacct: 1: region \"a/\\x1b[2J|\" is misnested: ended out of turn, never "
                        "begun or left open\n");
}

/* Each rank sends 1,024 bytes to rank 3, and one byte out of the run. */
static void send_to_three(Record__Node *record)
{
    static uint32_t ranks[] = {3, PEER_OUTSIDE};
    static uint64_t sent[] = {1024, 1};
    static uint64_t messages[] = {2, 1};
    static Record__Peers peers = {
        PROTOBUF_C_MESSAGE_INIT(&record__peers__descriptor), 2, ranks, 2, sent, 2, messages};

    for (size_t i = 0; i < record->n_ranks; i++)
        record->ranks[i]->peers = &peers;
}

static void add_four_ranks(void)
{
    ADD(.job = 1, .node = "n10", .nodes = 2, .ranks = 2, .run_size = 4, .window = 1, .detail = true,
        .edit = send_to_three);
    ADD(.job = 1, .node = "n9", .nodes = 2, .ranks = 2, .first_rank = 2, .run_size = 4, .window = 1,
        .detail = true, .edit = send_to_three);
}

TEST(peers_are_listed_by_rank_and_added_up_by_node)
{
    add_four_ranks();
    assert_true(g_str_has_prefix(SHOW("1", "Rank,Node,Peer,PeerNode,Sent,Messages", VIEW_PEERS),
                                 "0|n10|3|n9|1024|2\n0|n10|||1|1\n1|n10|3|n9|1024|2\n"));
    assert_string_equal(SHOW("1", "Node,PeerNode,Sent,Messages", VIEW_PEERS_BY_NODE),
                        "n9|n9|2048|4\nn9||2|2\nn10|n9|2048|4\nn10||2|2\n");
    ADD(.job = 2, .ranks = 2);
    assert_has(REMARKS("2", NULL, VIEW_PEERS), "peers were not kept: use --mpi-volume=detail");
}

TEST(the_heat_map_has_a_square_for_each_pair_or_span_of_ranks)
{
    add_four_ranks();
    ADD(.job = 2, .ranks = 6390, .window = 1, .detail = true, .edit = send_to_three);
    ADD(.job = 3, .ranks = 2, .window = 1);
    g_autofree char *small = page_of("1", page_html);
    g_autofree char *large = page_of("2", page_html);
    g_autofree char *none = page_of("3", page_html);
    assert_has(small, "From rank 2 to rank 3: 1 KiB in 2 messages");
    assert_null(strstr(small, "to rank 2"));
    assert_has(large, "From ranks 6300-6389 to ranks 0-99: 90 KiB in 180 messages");
    assert_null(strstr(none, "Who sent"));
}

/* Each step sees 100 bytes go out, of which 60 are its share of the job's. */
static void count_wire(Record__Node *record)
{
    static struct metrics metrics;

    metrics = record_get_metrics(record->totals);
    metrics_set(&metrics, METRIC_NET_SENT, 100);
    metrics_set(&metrics, METRIC_NET_PACKETS_OUT, 10);
    metrics_set(&metrics, METRIC_NET_PACKETS_IN, 20);
    metrics_set(&metrics, METRIC_JOB_NET_SENT, 60);
    metrics_set(&metrics, METRIC_JOB_NET_PACKETS_OUT, 1);
    metrics_set(&metrics, METRIC_JOB_NET_PACKETS_IN, 2);
    metrics_set(&metrics, METRIC_NET_SHARED, record->step_id);
    record_set_metrics(record->totals, &metrics);
}

TEST(a_sum_of_steps_counts_the_wire_once)
{
    const char *const format = "NetSent,NetPackets,NetShared";
    struct error error;

    ADD(.job = 1, .ranks = 1, .edit = count_wire);
    ADD(.job = 1, .step = 1, .run = 1, .ranks = 1, .edit = count_wire);
    assert_string_equal(SHOW("1", format, .steps = true), "120|6|yes\n100|30|no\n100|30|yes\n");
    assert_string_equal(SHOW("1", format, VIEW_NODES), "120|6|yes\n");
    assert_string_equal(SHOW("1.0", format, VIEW_NODES), "100|30|no\n");
    assert_string_equal(SHOW("1.0", format, VIEW_RANKS), "||\n");
    assert_has(REMARKS("1", format), "shared a node with another job");
    assert_string_equal(REMARKS("1", "Sent"), "");
    assert_null(fields_find(&job_fields, "JobNetSent", &error));
}

static void give_reasons(Record__Node *record)
{
    record->no_network = "odd\033 fabric";
    record->no_internal = "no MPI_T";
}

TEST(blank_layers_come_with_their_reason_once)
{
    ADD(.job = 1, .nodes = 2, .ranks = 1, .edit = give_reasons);
    ADD(.job = 1, .nodes = 2, .node = "n2", .ranks = 1, .edit = give_reasons);
    assert_string_equal(REMARKS("1", NULL, VIEW_CALLS),
                        "mpiacct: 1: internal traffic was not counted: no MPI_T\n");
    assert_has(REMARKS("1", "NetSent", VIEW_NODES), "not counted: odd\\x1b fabric\n");
    assert_has(REMARKS("1", "NetSent"), "--nodes --traffic says why");
    g_autofree char *page = page_of("1", page_live);
    assert_has(page, "not counted: no MPI_T");
}

static void broadcast(Record__Node *record)
{
    static struct metrics metrics;
    Record__Call *const call = record->calls[0];

    call->function = "MPI_Bcast";
    call->has_internal_sent = call->has_internal_messages = true;
    call->internal_sent = 300;
    call->internal_messages = 6;
    metrics = record_get_metrics(record->totals);
    metrics_set(&metrics, METRIC_SENT_INTERNAL, 300);
    record_set_metrics(record->totals, &metrics);
}

TEST(internal_traffic_stands_beside_the_payload)
{
    ADD(.job = 1, .ranks = 1, .sent = 100, .edit = broadcast);
    assert_string_equal(SHOW("1", "Function,Sent,SentInternal,MessagesInternal", VIEW_CALLS),
                        "MPI_Bcast|100|300|6\nMPI_Recv|0||\n");
    assert_has(SHOW("1", NULL, VIEW_CALLS, .style = &table), "100          300                6");
    g_autofree char *page = page_of("1", page_live);
    assert_has(page, "100 B       300 B                 6\n");
}

static void bind_ranks(Record__Node *record)
{
    record->ranks[0]->cpus = "0-1,8";
    record->ranks[1]->cpus = "2,10-11,9000";
}

TEST(a_node_has_the_cpus_of_all_its_ranks)
{
    ADD(.job = 1, .ranks = 2, .edit = bind_ranks);
    assert_string_equal(SHOW("1", "CPUs", VIEW_NODES), "0-2,8,10-11\n");
}

TEST(every_preset_names_real_fields_and_fits_80_columns)
{
    for (enum view view = 0; view < VIEW_COUNT; view++) {
        for (enum preset preset = 0; preset < PRESET_COUNT; preset++) {
            const char *const format = view_info[view].formats[preset];
            g_autoptr(GArray) columns = g_array_new(false, false, sizeof(struct column));
            struct error error;
            int width = 0;
            assert_true(!format || fields_parse(format, columns, &error));
            for (unsigned i = 0; i < columns->len; i++)
                width += abs(g_array_index(columns, struct column, i).width) + 1;
            assert_string_equal(preset != PRESET_LONG && width > 80 ? format : "", "");
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transfer_is_the_fastest_call_or_the_slow_network_whichever_is_less),
        STORE_TEST(sizes_add_up_over_nodes_and_split_their_time),
        STORE_TEST(regions_follow_their_parents_and_their_names_stay_text),
        STORE_TEST(peers_are_listed_by_rank_and_added_up_by_node),
        STORE_TEST(the_heat_map_has_a_square_for_each_pair_or_span_of_ranks),
        STORE_TEST(a_sum_of_steps_counts_the_wire_once),
        STORE_TEST(blank_layers_come_with_their_reason_once),
        STORE_TEST(internal_traffic_stands_beside_the_payload),
        STORE_TEST(a_node_has_the_cpus_of_all_its_ranks),
        cmocka_unit_test(every_preset_names_real_fields_and_fits_80_columns),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
