/* Wire counters, on a made-up sysfs. */
#include "tests/unit/unit.h"

#include <glib.h>
#include <unistd.h>

#include "accounting/node/interfaces.h"

static char *root;
static struct network network;
static struct error error;

static void put(const char *directory, const char *name, uint64_t value)
{
    g_autofree char *path = g_build_filename(root, "class", directory, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    g_autofree char *text = g_strdup_printf("%" G_GUINT64_FORMAT "\n", value);

    g_mkdir_with_parents(parent, 0700);
    assert_true(
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL));
}

/* It has sent n bytes in n / 100 packets, and received twice that. mark is a file that it has. */
static void interface(const char *name, uint64_t type, const char *mark, uint64_t n)
{
    put(name, "type", type);
    put(name, mark, 0);
    put(name, "statistics/tx_bytes", n);
    put(name, "statistics/rx_bytes", 2 * n);
    put(name, "statistics/tx_packets", n / 100);
    put(name, "statistics/rx_packets", n / 50);
}

static void port(const char *name, uint64_t words)
{
    put(name, "counters/port_xmit_data", words);
    put(name, "counters/port_rcv_data", 2 * words);
    put(name, "counters/port_xmit_packets", words / 100);
    put(name, "counters/port_rcv_packets", words / 50);
}

static uint64_t sent(void)
{
    assert_true(network_read(&network, root, &error));
    assert_int_equal(network.moved[NET_RECEIVED], 2 * network.moved[NET_SENT]);
    return network.moved[NET_SENT];
}

static void stack_of_interfaces(uint64_t n)
{
    interface("net/lo", 772, "mtu", 9 * n);
    interface("net/eth0", 1, "device", n);
    interface("net/eth1", 1, "device", n);
    interface("net/bond0", 1, "lower_eth0", 2 * n);
    interface("net/bond0.7", 1, "lower_bond0", 2 * n);
    interface("net/br0", 1, "lower_bond0.7", 2 * n);
    interface("net/veth3", 1, "mtu", 2 * n);
    interface("net/ib0", 32, "device", 4 * n);
    port("infiniband/mlx5_0/ports/1", n);
    put("infiniband/rxe0", "parent", 0);
    put("infiniband/rxe0", "ports/1/state", 0);
}

TEST(no_byte_counts_twice_and_infiniband_counts_words)
{
    stack_of_interfaces(5000);
    assert_int_equal(sent(), 0);
    stack_of_interfaces(6000);
    assert_int_equal(sent(), 1000 + 1000 + 4 * 1000);
    assert_int_equal(network.moved[NET_PACKETS_OUT], 30);
    assert_int_equal(network.moved[NET_PACKETS_IN], 60);
}

TEST(a_reset_counter_goes_on_from_zero_and_a_new_interface_from_where_it_is)
{
    interface("net/eth0", 1, "device", 5000);
    sent();
    interface("net/eth0", 1, "device", 5500);
    sent();
    interface("net/eth0", 1, "device", 200);
    interface("net/eth1", 1, "device", 90000);
    assert_int_equal(sent(), 700);
}

TEST(a_container_counts_its_virtual_interface)
{
    interface("net/eth0", 1, "mtu", 0);
    sent();
    interface("net/eth0", 1, "mtu", 300);
    assert_int_equal(sent(), 300);
}

TEST(a_fabric_that_cannot_be_read_gives_no_figure)
{
    struct interfaces step = {.board.fd = -1, .sysfs = root};
    struct metrics metrics;

    interface("net/eth0", 1, "device", 0);
    put("infiniband/efa_0", "ports/1/state", 0);
    interfaces_read(&step, &metrics);
    assert_int_equal(metrics.known, 0);
    assert_non_null(strstr(step.problem.text, "efa_0/ports/1 has no counters"));
}

static struct metrics at(uint64_t n, struct interfaces *step)
{
    struct metrics metrics;

    interface("net/eth0", 1, "device", n);
    interfaces_read(step, &metrics);
    return metrics;
}

static struct metrics end_at(uint64_t n, struct interfaces *step)
{
    const struct metrics metrics = at(n, step);

    close(step->board.fd);
    return metrics;
}

#define STEP(job) ((struct interfaces){.board = board_join(root, job), .sysfs = root})

TEST(overlapping_steps_count_each_byte_once_for_their_job)
{
    struct interfaces first = STEP(7);
    at(1000, &first);
    struct interfaces second = STEP(7);
    at(1100, &second);
    const struct metrics a = end_at(1300, &first);
    const struct metrics b = end_at(1700, &second);
    struct interfaces third = STEP(7);
    at(5000, &third);
    const struct metrics c = end_at(5010, &third);

    assert_int_equal(a.value[METRIC_NET_SENT], 300);
    assert_int_equal(b.value[METRIC_NET_SENT], 600);
    assert_int_equal(a.value[METRIC_JOB_NET_SENT] + b.value[METRIC_JOB_NET_SENT], 700);
    assert_int_equal(c.value[METRIC_JOB_NET_SENT], 10);
    assert_false(a.value[METRIC_NET_SHARED] || b.value[METRIC_NET_SHARED]);
}

TEST(another_job_is_noticed_whether_it_was_there_first_or_came_and_went)
{
    struct interfaces first = STEP(7);
    struct interfaces second = STEP(3);

    assert_true(end_at(0, &second).value[METRIC_NET_SHARED]);
    assert_true(end_at(0, &first).value[METRIC_NET_SHARED]);
    struct interfaces alone = STEP(8);
    assert_false(end_at(0, &alone).value[METRIC_NET_SHARED]);
}

static int make_root(void **state)
{
    (void)state;
    network = (struct network){0};
    root = g_dir_make_tmp("mpiacct-test-XXXXXX", NULL);
    return !root;
}

static int remove_root(void **state)
{
    (void)state;
    const bool removed = g_spawn_sync(NULL, (char *[]){"rm", "-r", root, NULL}, NULL,
                                      G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, NULL, NULL);
    g_free(root);
    return !removed;
}

int main(void)
{
#define SYSFS_TEST(name) cmocka_unit_test_setup_teardown(name, make_root, remove_root)
    const struct CMUnitTest tests[] = {
        SYSFS_TEST(no_byte_counts_twice_and_infiniband_counts_words),
        SYSFS_TEST(a_reset_counter_goes_on_from_zero_and_a_new_interface_from_where_it_is),
        SYSFS_TEST(a_container_counts_its_virtual_interface),
        SYSFS_TEST(a_fabric_that_cannot_be_read_gives_no_figure),
        SYSFS_TEST(overlapping_steps_count_each_byte_once_for_their_job),
        SYSFS_TEST(another_job_is_noticed_whether_it_was_there_first_or_came_and_went),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
