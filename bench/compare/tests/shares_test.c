#include "bench/compare/running/shares.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void those_that_have_had_least_catch_up(void **state) {
    (void)state;
    const share shares[] = {{0, true}, {10, true}, {100, true}, {0, false}};
    assert_float_equal(share_allowance_ns(shares, 4, 0, 30), 20, 1e-6);
    assert_float_equal(share_allowance_ns(shares, 4, 1, 30), 10, 1e-6);
    assert_float_equal(share_allowance_ns(shares, 4, 2, 30), 0, 1e-6);
    assert_float_equal(share_allowance_ns(shares, 4, 2, 220), 10, 1e-6);
    assert_float_equal(share_allowance_ns(shares, 4, 0, -1), 0, 1e-6);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(those_that_have_had_least_catch_up)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
