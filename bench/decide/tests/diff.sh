#!/bin/sh
# gclab diff, on results whose answers are known.
# shellcheck source=bench/decide/tests/common.sh
. "$(dirname "$0")/common.sh"

cat >steady <<'EOF'
trees copying 15 out_of_memory 0 0 0 0
trees copying 30 ok 900 100 100.5 101
trees copying 60 ok 900 70 70.3 70.6
trees sweeping 30 ok 500 150 150.7 151.4
queue copying 30 ok 700 50 50.2 50.4
queue sweeping 30 ok 600 40 40.2 40.4
EOF
results old <steady

# differs STATUS FILTER [OPTION...]: the results, changed by the filter, against the old ones.
differs() {
    wanted=$1
    rm -rf new
    results new "def at(w; c; h): .workload == w and .collector == c and .heap_bytes == h * 1048576;
        def slower(by): if .cpu_ns then .cpu_ns = (.cpu_ns * by | round) else . end; $2" <steady
    shift 2
    expect_status "$wanted" gclab diff old new --json "$@"
}

# expect_rows VERDICT WANTED
expect_rows() {
    expect_equal "$(jq -r --arg verdict "$1" '[.changes[] | select(.verdict == $verdict)
        | "\(.collector) \(.workload) \(.heap_bytes // 0 | . / 1048576)"] | join(", ")' "$out")" "$2" "$1"
}

differs 0 .
expect_json 'all(.changes[]; .verdict == "unfinished" or (.verdict == "within_threshold" and .ratio == 1))
    and .warnings == []'

one_cell='if at("queue"; "sweeping"; 30) then slower(1.08) else . end'
differs 0 "$one_cell" --threshold 10%
differs 1 "$one_cell" --threshold 2
expect_json '.changes[] | select(.collector == "sweeping" and .workload == "queue")
    | (.ratio * 1000 | round) == 1080 and .ratio_low > 1.06 and .ratio_high < 1.1'
differs 1 'if at("queue"; "sweeping"; 30) then slower(1.1) else . end'
expect_rows regression 'sweeping queue 30'
expect_status 1 gclab diff old new
expect_text '1.100 [' "$out"
expect_text REGRESSION "$out"
expect_status 0 gclab diff new old --json
expect_rows improvement 'sweeping queue 30'

# Past the threshold, but within the noise.
differs 0 'if at("queue"; "sweeping"; 30) then slower(1 + .repeat * 0.3) else . end'
expect_rows unclear 'sweeping queue 30, sweeping null 0'

# No longer finishing is a regression, and so is a crash where memory only ran out.
differs 1 'if at("trees"; "copying"; 30) then .status = "out_of_memory" else . end'
expect_rows regression 'copying trees 30'
expect_status 0 gclab diff new old --json
expect_rows improvement 'copying trees 30'
differs 1 'if at("trees"; "copying"; 15) then .status = "crashed" else . end'
expect_rows regression 'copying trees 15'

differs 0 '.pauses.max_ns *= 2'
differs 1 '.pauses.max_ns *= 2' --metric pause-max

# A slower machine moves the control too.
differs 1 'slower(1.3)'
differs 0 'slower(1.3)' --control sweeping
differs 1 'slower(if .collector == "copying" then 1.6 else 1.3 end)' --control sweeping
expect_json 'all(.changes[]; .collector == "copying" and (.ratio == null or (.ratio * 100 | round) == 123))'

# It does so round by round, however much the machine drifts.
differs 1 'slower((1 + .repeat) * if .collector == "copying" then 1.06 else 1 end)' --control sweeping --threshold 2%
expect_rows unclear ''

differs 0 '.machine_id = "m2" | .build_id = "b2"'
expect_text 'machines differ' "$err"
expect_text 'builds differ' "$err"
results upgraded '.allocator_library = "lib \(.repeat + 2)"' <steady
results installed '.allocator_library = "lib 1"' <steady
expect_status 0 gclab diff installed upgraded
expect_text 'the library behind copying changed, from lib 1 to lib 2' "$err"
expect_status 0 gclab advise upgraded
expect_text 'library changed between runs' "$err"
differs 0 'select(.repeat == 0) | slower(2)'
expect_text 'two or more repeats' "$err"
differs 0 'if .workload == "queue" then .workload_version = 2 | slower(2) else . end'
expect_text 'queue is left out, as the two differ in its version' "$err"
expect_text '2 of the 6 old results' "$err"
differs 1 '.workload += ":default=spelt" | slower(2)'

# A trace is known by its digest, not by its path.
results here '.workload = "a/" + .workload | .trace_digest = .workload[2:]' <steady
results there '.trace_digest = .workload | .workload = "b/" + .workload' <steady
expect_status 0 gclab diff here there --json
expect_json '.warnings == [] and (.changes | length) == 9'

# noisy DIR SEED FACTOR: 120 cells, whose repeats scatter by about 12%.
noisy() {
    awk -v state="$2" -v factor="$3" 'function draw() { state = state * 16807 % 2147483647; return state / 2147483647 }
        BEGIN { for (cell = 0; cell < 120; cell++) {
            printf "w%d copying %d ok 100", cell / 10, 20 + cell % 10
            for (repeat = 0; repeat < 3; repeat++) printf " %.3f", factor * (80 + 40 * draw())
            print ""
        } }' | results "$1"
}
noisy monday 123456 1
noisy tuesday 654321 1
noisy wednesday 654321 1.12
# Some single intervals lie too high by chance, and raise no alarm.
expect_status 0 gclab diff monday tuesday --threshold 3 --json
expect_json 'any(.changes[]; .ratio_low > 1.03)'
# No single cell could show this, but their mean does.
expect_status 1 gclab diff monday wednesday --json
expect_json '.changes[-1] | .workload == null and .verdict == "regression"'

# shared DIR BUSY_ROUNDS FACTOR: 120 rounds at two heaps, where of every 30 the first few take half as long again.
shared() {
    awk -v busy="$2" -v factor="$3" 'BEGIN { for (heap = 20; heap <= 30; heap += 10) {
        printf "trees copying %d ok 100", heap
        for (round = 0; round < 120; round++)
            printf " %.3f", factor * (round % 30 < busy ? 150 : 100) * (1 + (round * 7 + busy) % 37 / 2000)
        print ""
    } }' | results "$1"
}
shared busy 24 1
shared calm 6 1
shared calm-and-slower 6 1.06
# The means differ by a quarter, the other way.
expect_status 1 gclab diff busy calm-and-slower --threshold 2 --json
expect_json '[.changes[] | .verdict == "regression" and .ratio > 1.05 and .ratio < 1.07] == [true, true, true]
    and .changes[0].by_quickest and .changes[0].old_ns < 102e6'
expect_status 0 gclab diff calm busy --threshold 2
expect_text 'within the threshold, by the quickest runs' "$out"

# The micro sign takes one column.
echo 'brief copying 20 ok 80 0.25' | results brief
expect_status 0 gclab diff brief brief
expect_text '20.0 MiB         250 µs         250 µs  1.000' "$out"

expect_refusal 'in common' gclab diff old monday
expect_refusal 'two folders' gclab diff old
expect_refusal absent gclab diff old absent
expect_refusal 'choose from cpu, wall' gclab diff old old --metric speed
expect_refusal "'absent'" gclab diff old old --control absent
for threshold in '' -1 5x nan inf 2,5; do expect_refusal percentage gclab diff old old --threshold="$threshold"; done
