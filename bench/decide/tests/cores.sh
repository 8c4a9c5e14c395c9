#!/bin/sh
# gclab advise --cores: a second core never looks free.
# shellcheck source=bench/decide/tests/common.sh
. "$(dirname "$0")/common.sh"

# threaded PROCESSORS [MUTATORS]: `helped` has three threads of its own, and takes half its CPU time to finish.
threaded() {
    printf '.format_version = 2 | .threads = {mutators: %s, collector: 0} | .processor = {count: 1, cores: 1}
        | if .collector == "helped" then .threads.collector = 3 | .wall_ns /= 2
          | .processor = {count: %s, cores: %s} else . end' "${2:-1}" "$1" "$1"
}
cat >rows <<'END'
app plain 30 ok 5000 100 100 100
app helped 30 ok 100 120 120 120
END
results two "$(threaded 2)" <rows
expect_status 0 gclab advise two --json
expect_json '.cores == null and (.workloads[0] | .cores == 1 and .judged_by == "cpu" and .best.collector == "plain"
    and (.runners_up[0] | .cpu_ns == 120e6 and .wall_ns == 60e6 and .time_on_cores_ns == 120e6 and .threads == 4
         and .pause_is_raw and .expected_max_pause_ns == null))'
expect_status 0 gclab advise two
expect_text 'wall time 60.0 ms with 4 threads on 2 processors' "$out"

# Pauses that were measured with a core that the user lacks meet no limit.
expect_status 0 gclab advise two --max-pause 1ms --json
expect_json '.workloads[0] | .best == null and .closest.collector == "plain"
    and (.rejected[] | select(.collector == "helped") | .obstacle == "pause" and (.reason | contains("--cores 1")))'
expect_status 0 gclab advise two --max-pause 1ms --cores 2 --json
expect_json '.workloads[0] | .judged_by == "wall" and (.best | .collector == "helped" and .caveats == [])'
expect_status 0 gclab advise two --max-pause 50us --cores 2
expect_text 'noise cannot be filtered out' "$out"
expect_status 0 gclab advise two --max-pause 50us --cores 4
expect_text 'its threads had to share a processor here' "$out"
expect_status 0 gclab advise two --cores 4 --json
expect_json '.workloads[0] | (.runners_up[0].ratio * 100 | round) == 167 and (.best.caveats[0] | contains("only 2"))'

# 120 ms on one core and 60 ms on four make 80 ms on two.
results four "$(threaded 4)" <rows
expect_status 0 gclab advise four --cores 2 --json
expect_json '.workloads[0].best | .time_on_cores_ns == 80e6 and .expected_max_pause_ns == null'

# A program's own threads each get a core unless it is told otherwise.
results pair "$(threaded 2 2)" <rows
expect_status 0 gclab advise pair --json
expect_json '.workloads[0] | .cores == 2 and .best.collector == "helped"'
