#!/bin/sh
# The table of the benchmark `trust`, on made-up figures whose errors are known.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq

jq -n 'def run($live; $times; $pauses): {peak_live_bytes: $live, replay_error: {time: 0.15, time_of_counting: 0.5},
        points: [["a", "b", "c", "counted"], $times, $pauses] | transpose
                | map({collector: .[0], time: .[1], pause: .[2]})};
    {program: "app", itself: run(100; [1, 1.1, 2, 3]; [100, 200, 400, 0]),
     exact: run(100; [1, 1.1, 2, 3]; [100, 200, 400, 0]), noise: run(100; [1, 1.1, 2, 3]; []),
     thinned: run(104; [1.1, 1, 2, 1.5]; [110, 100, 400, 5])}' >app.json
expect_status 0 jq -rs --argjson counting '["counted"]' -f "$GCLAB_SOURCE/bench/tests/trust/table.jq" app.json
tr -s ' ' <"$out" >table
expect_text 'ALL exact 0% 100% 5/5 0% 0%/0%/0% 0%/0%/0% 0%/0%/0% 0%/0%/0% 0%/0%/0%' table
expect_text 'ALL thinned 4% 67% 4/4 10% 10%/10%/10% 100%/100%/100% 10%/21%/21% 100%/120%/120% 10%/100%/100%' table
