/* Settings that reach every process on a machine are recorded, as no worker can be kept from them. */
#include "bench/run/launch/environment.h"
#include "bench/support/tests/harness.h"

#include <unistd.h>

static void files_in_etc_are_recorded(void **state) {
    const char *etc = *state;
    assert_null(environment_to_record(NULL, etc));
    char *link = text_format("%s/malloc.conf", etc), *list = text_format("%s/ld.so.preload", etc);
    assert_int_equal(symlink("tcache:false", link), 0);
    FILE *file = fopen(list, "we");
    fputs("libother.so\n", file);
    assert_int_equal(fclose(file), 0);
    json_t *passed = json_pack("{ss}", "A", "1"), *recorded = environment_to_record(passed, etc);
    json_t *wanted = json_pack("{ss ss ss}", "A", "1", "/etc/malloc.conf", "tcache:false",
                               "/etc/ld.so.preload", "libother.so");
    assert_true(json_equal(recorded, wanted));
    assert_int_equal(json_object_size(passed), 1);
    json_decref(wanted);
    json_decref(recorded);
    json_decref(passed);
    free(list);
    free(link);
}

int main(void) {
    const struct CMUnitTest tests[] = {test_in_folder(files_in_etc_are_recorded)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
