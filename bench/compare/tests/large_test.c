#include "bench/compare/planning/large.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static const uint64_t MIB = 1 << 20;

static void live_sizes_follow_the_cache(void **state) {
    (void)state;
    text_list workloads = {0};
    large_add_workloads((large_machine){.last_level_bytes = 35 * MIB + 1}, &workloads);
    assert_non_null(strstr(workloads.items[0], "slots=144384,"));
    for (size_t i = 1; i < workloads.count; i++) assert_non_null(strstr(workloads.items[i], "live=141M"));
    text_list_free(&workloads);
}

static void heaps_give_way_to_a_small_memory(void **state) {
    (void)state;
    gc_error error;
    assert_string_equal(large_heaps((large_machine){32 * MIB, 1024 * MIB}, &error), "1.5x,3x,5x");
    assert_string_equal(large_heaps((large_machine){32 * MIB, 600 * MIB}, &error), "1.5x,2.2x,3x");
    assert_null(large_heaps((large_machine){32 * MIB, 400 * MIB}, &error));
    assert_non_null(strstr(error.message, "needs 512 MiB of memory where there is 400 MiB"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(live_sizes_follow_the_cache),
        cmocka_unit_test(heaps_give_way_to_a_small_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
