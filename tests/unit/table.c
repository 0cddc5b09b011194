#include "tests/unit/unit.h"

#include <pthread.h>

#include "pmpi/backend/table.h"

enum { THREADS = 4, KEYS = 50000 };

static uintptr_t key_of(uint64_t number)
{
    return 0x7f0000001000 + 768 * number; /* spaced like a library's requests */
}

TEST(it_agrees_with_an_array_as_it_grows)
{
    static uint64_t expected[KEYS];
    uint64_t seed = 1;
    struct table table = {0};

    for (uint64_t i = 1; i < UINT64_C(20) * KEYS; i++) {
        const uint64_t number = random_below(&seed, 1 + i / 20);
        const uint64_t *const found = table_find(&table, key_of(number));
        assert_int_equal(found ? *found : 0, expected[number]);
        if (random_below(&seed, 2))
            *(uint64_t *)table_put(&table, key_of(number)) = expected[number] = i;
    }
    assert_non_null(table.newest->older);
    table_clear(&table, NULL);
    assert_null(table_find(&table, key_of(0)));
}

TEST(handles_that_are_reused_take_no_more_room)
{
    struct table table = {0};

    for (uint64_t i = 0; i < 1000000; i++)
        table_put(&table, key_of(i % 60));
    assert_null(table.newest->older);
    table_clear(&table, NULL);
}

TEST(sweeping_keeps_what_is_alive_and_little_else)
{
    for (uint64_t alive = 1; alive <= 10000; alive *= 10) {
        struct table table = {0};
        for (uint64_t i = 0; i < 200000; i++) {
            *(uint64_t *)table_put(&table, key_of(i)) = i + 1;
            if (i < alive)
                continue;
            uint64_t *const oldest = table_find(&table, key_of(i - alive));
            assert_int_equal(*oldest, i - alive + 1);
            *oldest = 0;
            table_sweep(&table);
            assert_in_range(table.newest->used, 0, 64 + 8 * alive);
        }
        table_clear(&table, NULL);
    }
}

TEST(most_handles_are_in_their_first_place_at_any_spacing)
{
    enum { COUNT = 1000 };

    for (uintptr_t spacing = 1; spacing <= 4096; spacing += spacing < 64 ? spacing : 64) {
        struct table table = {0};
        int at_home = 0;
        for (uintptr_t i = 0; i < 3 * (uintptr_t)COUNT; i++)
            table_put(&table, key_of(0) + spacing * (i % COUNT));
        for (uintptr_t i = 0; i < COUNT; i++)
            at_home += table_peek(&table, key_of(0) + spacing * i) != NULL;
        assert_in_range(at_home, COUNT * 2 / 3, COUNT);
        table_clear(&table, NULL);
    }
}

static struct table shared;

static void *fill(void *first)
{
    for (uint64_t number = *(const uint64_t *)first; number < KEYS; number += THREADS)
        *(uint64_t *)table_put(&shared, key_of(number)) = number;
    return NULL;
}

TEST(threads_lose_no_key_while_it_grows)
{
    pthread_t threads[THREADS];
    uint64_t firsts[THREADS];

    for (uint64_t i = 0; i < THREADS; i++) {
        firsts[i] = i;
        assert_int_equal(pthread_create(&threads[i], NULL, fill, &firsts[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (uint64_t number = 0; number < KEYS; number++)
        assert_int_equal(*(const uint64_t *)table_find(&shared, key_of(number)), number);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_agrees_with_an_array_as_it_grows),
        cmocka_unit_test(handles_that_are_reused_take_no_more_room),
        cmocka_unit_test(sweeping_keeps_what_is_alive_and_little_else),
        cmocka_unit_test(most_handles_are_in_their_first_place_at_any_spacing),
        cmocka_unit_test(threads_lose_no_key_while_it_grows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
