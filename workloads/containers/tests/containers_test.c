#include "workloads/containers/array.h"
#include "workloads/containers/int_map.h"
#include "workloads/random.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void array_keeps_items_and_zeroes_new_ones(void **state) {
    (void)state;
    ARRAY(size_t) numbers = {0};
    for (size_t i = 0; i < 1000; i++) assert_true(array_push(&numbers, numbers.count + 1));
    assert_int_equal(array_pop(&numbers), 1000);
    assert_true(array_resize(&numbers, 10));
    assert_true(array_resize(&numbers, 5000));
    for (size_t i = 0; i < numbers.count; i++) assert_int_equal(numbers.items[i], i < 10 ? i + 1 : 0);
    array_free(&numbers);
    assert_int_equal(numbers.count, 0);
}

static void check_entries(const int_map *map, const int_map_entry *model, size_t keys) {
    uint64_t count = 0, sum = 0;
    for (size_t i = 0; i < keys; i++) {
        count += model[i].value != 0;
        sum += model[i].value ? model[i].key ^ model[i].value : 0;
    }
    assert_int_equal(map->count, count);
    int_map_entry entry;
    for (size_t cursor = 0; int_map_next(map, &cursor, &entry); count--) sum -= entry.key ^ entry.value;
    assert_int_equal(count, 0);
    assert_int_equal(sum, 0);
}

static void map_agrees_with_a_model(void **state) {
    (void)state;
    enum { KEYS = 700 };
    int_map_entry model[KEYS] = {{.key = 0}, {.key = UINT64_MAX}}; /* value 0: absent */
    for (uint64_t i = 2; i < KEYS; i++) model[i].key = i << (i % 3 * 24);
    random_state random = random_seeded(1);
    int_map map = {0};
    for (uint64_t step = 1; step <= 100000; step++) {
        int_map_entry *entry = &model[random_below(&random, KEYS)];
        const uint64_t *found = int_map_find(&map, entry->key);
        assert_int_equal(found ? *found : 0, entry->value);
        assert_int_equal(found != NULL, entry->value != 0);
        if (random_below(&random, 2)) {
            assert_int_equal(*int_map_insert(&map, entry->key), entry->value);
            assert_true(int_map_put(&map, entry->key, entry->value = step));
        } else {
            uint64_t removed = 0;
            assert_int_equal(int_map_remove(&map, entry->key, &removed), entry->value != 0);
            assert_int_equal(removed, entry->value);
            entry->value = 0;
        }
        if (step % 1000 == 0) check_entries(&map, model, KEYS);
    }
    int_map_free(&map);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(array_keeps_items_and_zeroes_new_ones),
        cmocka_unit_test(map_agrees_with_a_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
