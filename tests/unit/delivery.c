/* The spool, and the way from it to a collector, for which this file stands in. */
#include "tests/unit/unit.h"

#include <fcntl.h>
#include <glib.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "accounting/node/delivery.h"
#include "accounting/node/rundir.h"
#include "accounting/node/spool.h"
#include "accounting/wire/link.h"
#include "accounting/wire/silence.h"
#include "common/clock.h"
#include "tests/unit/failing.h"

/* A record here is its job's number, and some more bytes. */
enum { JOBS = 64, SIZE = 100 };

static struct {
    bool away;
    uint32_t refuses_below;
    uint32_t hangs_on;
    unsigned asked;
    unsigned stored[JOBS];
} collector;

static struct config config;
static struct delivery delivery;
static struct error error;
static unsigned warnings;

struct link *link_create(const struct config *unused, struct error *no_error)
{
    (void)unused, (void)no_error;
    return (struct link *)&collector;
}

void link_destroy(struct link *link)
{
    (void)link;
}

bool link_ask(struct link *link, enum frame_type type, const void *body, size_t size,
              struct link_reply *reply, uint64_t deadline, struct error *failure)
{
    static struct frame_digest digest;
    const uint8_t job = *(const uint8_t *)body;

    (void)link, (void)deadline;
    assert_true(type == FRAME_RECORD && size == SIZE && job < JOBS);
    collector.asked++;
    *reply = (struct link_reply){job < collector.refuses_below ? FRAME_ERROR : 0, NULL, 0};
    if (collector.away || job < collector.refuses_below || job == collector.hangs_on)
        return fail(failure, "not now");
    collector.stored[job]++;
    digest = frame_digest(body, size);
    *reply = (struct link_reply){FRAME_STORED, digest.bytes, sizeof digest};
    return true;
}

static void count_warning(const struct error *problem)
{
    (void)problem;
    warnings++;
}

static glob_t files_in(const char *directory)
{
    g_autofree char *pattern = g_build_filename(directory, "*", NULL);
    glob_t files;

    glob(pattern, 0, NULL, &files);
    return files;
}

static char *only_file(void)
{
    glob_t files = files_in(config.spool_dir);

    assert_int_equal(files.gl_pathc, 1);
    char *const path = g_strdup(files.gl_pathv[0]);
    globfree(&files);
    return path;
}

static void empty(const char *directory)
{
    glob_t files = files_in(directory);

    for (size_t i = 0; i < files.gl_pathc; i++)
        remove(files.gl_pathv[i]);
    globfree(&files);
}

static int reset(void **state)
{
    (void)state;
    empty(config.spool_dir);
    empty(config.run_dir);
    memset(&collector, 0, sizeof collector);
    delivery =
        (struct delivery){&config, UINT64_MAX, UINT64_MAX, UINT64_MAX, .warn = count_warning};
    warnings = 0;
    return 0;
}

static bool add(uint8_t job)
{
    uint8_t bytes[SIZE] = {job};
    const Record__Node step = {.job_id = job};

    return delivery_add(&delivery, &step, &(ProtobufCBinaryData){SIZE, bytes}, &error);
}

/* The file system's clock moves in ticks. */
static void await_tick(void)
{
    const uint64_t now = clock_ns(CLOCK_REALTIME);

    while (clock_ns(CLOCK_REALTIME_COARSE) <= now)
        usleep(1000);
}

static void leave_waiting(uint8_t first, uint8_t last)
{
    collector.away = true;
    for (uint8_t job = first; job <= last; job++)
        assert_false(add(job));
    collector.away = false;
    collector.asked = 0;
    await_tick();
}

static struct spool_state inspect(void)
{
    struct spool_state state;

    assert_true(spool_inspect(&config, &state, &error));
    return state;
}

TEST(the_state_tells_what_waits_and_since_when)
{
    assert_true(spool_is_empty(&config));
    leave_waiting(1, 1);
    g_autofree char *path = only_file();
    assert_int_equal(utimes(path, (struct timeval[]){{1000, 0}, {1000, 0}}), 0);
    leave_waiting(2, 3);
    assert_false(spool_is_empty(&config));
    assert_int_equal(inspect().waiting, 3);
    assert_int_equal(inspect().oldest, 1000);
    assert_int_equal(inspect().bytes, 3 * 4096);
    assert_true(add(4));
    assert_int_equal(delivery.delivered, 4);
    assert_int_equal(inspect().bytes, 0);
}

TEST(refused_records_hold_up_no_other_and_are_not_all_sent_each_time)
{
    leave_waiting(1, 40);
    leave_waiting(41, 42);
    collector.refuses_below = 41;
    assert_false(delivery_flush(&delivery, &error));
    assert_int_equal(collector.asked, 16);
    assert_false(delivery_flush(&delivery, &error));
    assert_false(delivery_flush(&delivery, &error));
    assert_true(collector.stored[41] == 1 && collector.stored[42] == 1);
    assert_int_equal(inspect().waiting, 40);
}

TEST(nor_does_a_record_that_is_never_answered)
{
    leave_waiting(1, 1);
    leave_waiting(2, 3);
    collector.hangs_on = 1;
    assert_false(delivery_flush(&delivery, &error));
    assert_int_equal(collector.asked, 1);
    assert_false(delivery_flush(&delivery, &error));
    assert_int_equal(delivery.delivered, 2);
}

static void damage_and_flush(size_t place, bool cut)
{
    reset(NULL);
    collector.away = true;
    add(1);
    g_autofree char *path = only_file();
    const int fd = open(path, O_WRONLY | O_CLOEXEC);
    assert_true(cut ? ftruncate(fd, (off_t)place) == 0 : pwrite(fd, "\2", 1, (off_t)place) == 1);
    close(fd);
    collector.away = false;
    assert_true(add(3));
    assert_true(delivery.delivered == 1 && delivery.set_aside == 1 && warnings == 1);
    assert_true(inspect().waiting == 0 && inspect().set_aside == 1);
}

TEST(a_file_that_is_cut_or_changed_anywhere_is_set_aside)
{
    for (size_t place = 0; place < SIZE; place++) {
        damage_and_flush(place, true);
        damage_and_flush(place, false);
    }
    damage_and_flush(SIZE, false);
    damage_and_flush(RECORD_MAX_SIZE + 1, true);
}

TEST(a_draft_waits_for_its_writer_until_that_must_have_died)
{
    leave_waiting(1, 1);
    g_autofree char *path = only_file();
    g_autofree char *draft = g_strconcat(path, ".new", NULL);
    assert_int_equal(rename(path, draft), 0);
    assert_true(spool_is_empty(&config));
    assert_int_equal(utimes(draft, (struct timeval[]){{1000, 0}, {1000, 0}}), 0);
    assert_true(delivery_flush(&delivery, &error));
    assert_int_equal(collector.stored[1], 1);
}

TEST(a_silence_holds_for_a_minute_or_until_a_delivery)
{
    g_autofree char *note = g_build_filename(config.run_dir, "silent." SILENCE_OF_ALL, NULL);
    const struct timeval earlier = {time(NULL) - SILENCE_S, 0};

    delivery.patience = 0;
    leave_waiting(1, 1);
    assert_false(add(2));
    assert_int_equal(collector.asked, 0);
    assert_int_equal(utimes(note, (struct timeval[]){earlier, earlier}), 0);
    assert_true(add(3));

    leave_waiting(4, 4);
    assert_false(delivery_flush(&delivery, &error));
    delivery.insist = true;
    delivery.delivered = 0;
    assert_true(delivery_flush(&delivery, &error));
    assert_false(silence_is_noted(&config, SILENCE_OF_ALL));
    assert_true(spool_is_empty(&config));
}

/* Whatever fails, each record is stored, waits or is counted as lost. */
static void add_three(void)
{
    collector.away = true;
    add(1);
    add(2);
    collector.away = false;
    add(3);
    const bool failed = failing_stop();
    assert_true(delivery_flush(&delivery, &error));

    const struct spool_state state = inspect();
    assert_int_equal(MIN(collector.stored[1], 1) + MIN(collector.stored[2], 1) + state.dropped, 2);
    assert_true(collector.stored[3] > 0 && state.waiting == 0 && state.set_aside == 0);
    assert_true(failed || (state.dropped == 0 && state.bytes == 0));
    reset(NULL);
}

TEST(no_failed_allocation_or_write_loses_a_record_unseen)
{
    assert_true(failing_each_call(add_three) >= 30);
}

#define SPOOL_TEST(name) cmocka_unit_test_teardown(name, reset)

int main(void)
{
    const struct CMUnitTest tests[] = {
        SPOOL_TEST(the_state_tells_what_waits_and_since_when),
        SPOOL_TEST(refused_records_hold_up_no_other_and_are_not_all_sent_each_time),
        SPOOL_TEST(nor_does_a_record_that_is_never_answered),
        SPOOL_TEST(a_file_that_is_cut_or_changed_anywhere_is_set_aside),
        SPOOL_TEST(a_draft_waits_for_its_writer_until_that_must_have_died),
        SPOOL_TEST(a_silence_holds_for_a_minute_or_until_a_delivery),
        SPOOL_TEST(no_failed_allocation_or_write_loses_a_record_unseen),
    };
    char spool_dir[] = "/dev/shm/mpiacct-spool-XXXXXX";
    char run_dir[] = "/dev/shm/mpiacct-run-XXXXXX";

    config = (struct config){
        .spool_dir = mkdtemp(spool_dir), .run_dir = mkdtemp(run_dir), .max_spool_size = 1};
    reset(NULL);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    rmdir(spool_dir);
    rmdir(run_dir);
    return failures;
}
