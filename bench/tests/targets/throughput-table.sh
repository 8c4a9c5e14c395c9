#!/bin/sh
# The throughput benchmark's means are geometric, and a failure never improves one.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq

jq -n '{cells: [
    ["a", "jemalloc", 1], ["a", "steady", 0.25], ["a", "fails", 0.125],
    ["b", "jemalloc", 1], ["b", "steady", 4], ["b", "fails", null]
] | map({workload: .[0], collector: .[1], cpu_ratio: .[2], baseline: "jemalloc"})}' >summary.json

means() {
    jq -r --arg baseline jemalloc -f "$GCLAB_SOURCE/bench/tests/targets/throughput.jq" |
        awk -F '\t' '{ printf "%s %.5s %s %s %s;", $1, $2 == "none" ? $2 : sprintf("%.3f", $2), $3, $4, $5 }'
}

expect_equal "$(means <summary.json)" 'best 0.707 4 b ;fails none 0.125 a b;steady 1.000 4 b ;'
# Where jemalloc failed, the ratios are to another collector, and must not pass for its.
expect_equal "$(jq '(.cells[] | select(.workload == "b").baseline) = "steady"' summary.json | means)" \
    'best none 0.125 a b;fails none 0.125 a b;steady none 0.25 a b;'
