#!/bin/sh
# gclab advise: the program's own time, and what it says where the evidence is thin.
# shellcheck source=bench/decide/tests/common.sh
. "$(dirname "$0")/common.sh"

# traced 'DESCRIPTION': a filter that makes the records those of a trace.
traced() {
    printf '.trace_digest = "00000000000000aa" | .trace = {has_pointers: true, rooted_share: 0.1, added_stores: 0,
        description: ({whole_allocations: 1000, measured_allocations: 1000, allocated_bytes: 900,
                       peak_live_bytes: 100, program_cpu_ns: 2000000000} + %s)}' "$1"
}
cat >rows <<'EOF'
app manual 30 ok 0 100 100 100
app copying 30 ok 900 200 200 200
app sweeping 30 ok 900 300 300 300
EOF

# 100 ms of the program's 2 s are its allocator's, so twice that adds a twentieth.
results timed "$(traced '{}')" <rows
expect_status 0 gclab advise timed --json
expect_json '.workloads[0] | .program_cpu_ns == 2e9 and all(.doubts[]; contains("not tried"))
    and ([.best, .runners_up[] | .program_time_ratio * 1000 | round] == [1000, 1050, 1100])'
expect_status 0 gclab advise timed
sed -n 3p "$out" >lead
expect_text 'use copying in a heap of 30.0 MiB (3x): about +5% of your 2.00 s of CPU time (an estimate)' lead

# A replay cannot tell 5% of the program's time, however clear the replays' own times are; but it can tell 100%.
expect_status 0 gclab advise timed --json
expect_json '.workloads[0] | .replay_error.time > 0.05 and (.runners_up[0] | .tie and .within_replay_error and .within_noise == false)'
expect_status 0 gclab advise timed
expect_text "a tie, within a replay's error" "$out"
expect_text 'It is a tie with copying' "$out"
results busy "$(traced '{program_cpu_ns: 100000000}')" <rows
expect_status 0 gclab advise busy --max-pause 1ms --json
expect_json '.workloads[0].runners_up[0] | .tie == false and (.caveats[0] | contains("error of the limit"))'

# It flatters a collector that counts writes to roots, which must therefore lead by more.
for fastest in counting copying; do
    printf 'app %s 30 ok 900 100 100\napp sweeping 30 ok 900 140 140\n' $fastest | results $fastest \
        "$(traced '{program_cpu_ns: null}') | .abilities.counts_references = (.collector == \"counting\")"
    expect_status 0 gclab advise $fastest --json
    expect_json '.workloads[0] | .runners_up[0].tie == (.best.collector == "counting")'
done

# A program that ran itself has no such error, and its time is the least outside pauses. So is a recorded one's.
printf 'app copying 30 ok 20000 120 120\napp sweeping 30 ok 900 126 126\n' >own-rows
results itself '.format_version = 2 | .program = {digest: "aa"}' <own-rows
expect_status 0 gclab advise itself --json
expect_json '.workloads[0] | .replay_error == null and .program_cpu_ns == 1e8 and .runners_up[0].tie == false
    and ([.best, .runners_up[] | .program_time_ratio * 1000 | round] == [1200, 1260])'
results recorded "$(traced '{self_recorded: true, region_allocations: 1000, whole_allocations: 5000,
    program_cpu_ns: 200000000}')" <own-rows
expect_status 0 gclab advise recorded --json
expect_json '.workloads[0] | [.best, .runners_up[] | .program_time_ratio * 1000 | round] == [1100, 1130]'

# The manual allocator is still what the others are reckoned from.
expect_status 0 gclab advise timed --no-manual --json
expect_json '.workloads[0] | .best.collector == "copying" and (.best.program_time_ratio * 1000 | round) == 1050
    and ([.runners_up[], .rejected[] | .collector] + .not_tried | any(. == "manual" or . == "jemalloc") | not)'

# A tenth of the allocations stands for all; and no collector saves more than the whole of the program's time.
results stretch "$(traced '{measured_allocations: 100, left_out: "Nine tenths are left out."}')" <rows
expect_status 0 gclab advise stretch --json
expect_json '.workloads[0] | (.runners_up[0].program_time_ratio * 1000 | round) == 1500 and .left_out != null'
results brief "$(traced '{program_cpu_ns: 1000}')" <<'EOF'
app manual 30 ok 0 100 100 100
app copying 30 ok 900 25 25 25
EOF
expect_status 0 gclab advise brief --json
expect_json '(.workloads[0].best.program_time_ratio * 1000 | round) == 250'

results untimed "$(traced '{program_cpu_ns: null}')" <rows
expect_status 0 gclab advise untimed --json
expect_json '.workloads[0] | .program_cpu_ns == null
    and (.best | has("program_time_ratio") and .program_time_ratio == null)'
expect_status 0 gclab advise untimed
expect_text "The program's own time is not known" "$out"

grep -v manual rows | results automatic "$(traced '{}')"
expect_status 0 gclab advise automatic
expect_text 'No manual allocator was timed' "$out"

# Each doubt stands in the advice itself, and in the report.
results doubtful "$(traced '{capture_warnings: ["581 MiB were hidden"], cut_short: true, allocated_bytes: 150}')
    | .trace.rooted_share = 0.62" <rows
expect_status 0 gclab report doubtful
cp "$out" report.txt
expect_status 0 gclab advise doubtful --json
cp "$out" advice.json
expect_status 0 gclab advise doubtful
for doubt in 'Capture warned: 581 MiB were hidden.' 'cut short' '62% of the live objects' \
    'only 1.5x its peak' 'These collectors were not tried: '; do
    for file in "$out" advice.json report.txt doubtful/report.html; do expect_text "$doubt" "$file"; done
done
expect_json '.workloads[0].not_tried | length > 0 and all(. != "nogc")' advice.json

# A pause that the run was too short to show is judged all the same: one that was forced, or else the
# collector's own in another heap. Counting comes to its backup trace only if there are dead cycles.
short_runs='.collections = (if .heap_bytes > 50e6 then 0 else 3 end)
    | if .collector == "forced" or .collector == "backup" then .format_version = 2 | .full_pause_ns = 38000000
      else . end
    | if .collector == "backup" then .abilities += {counts_references: true, reclaims_cycles: true} else . end'
cat >rows <<'EOF'
app forced 60 ok 4900 100 100
app sweeping 30 ok 20000 300 300
app sweeping 60 ok 0 110 110
app alone 60 ok 0 150 150
app backup 60 ok 0 120 120
EOF
results short "$(traced '{cyclic_garbage_share: 0}') | $short_runs" <rows
expect_status 0 gclab advise short --max-pause 5ms --json
expect_json 'def why(name): .rejected[] | select(.collector == name);
    .workloads[0] | .best.collector == "backup" and .best.caveats == []
    and (why("forced") | .obstacle == "pause" and (.reason | test("4.90 ms.*peak of live data pauses for 38.0 ms")))
    and (why("sweeping").reason | contains("20.0 ms"))
    and (.runners_up[0].caveats[0] | test("never collected.*might break the limit"))'
expect_status 0 gclab advise short --max-pause 40ms --json
expect_json '.workloads[0].best | .collector == "forced" and .expected_max_pause_ns == 38e6
    and (.caveats[0] | contains("never collected"))'
expect_status 0 gclab report short
expect_text 'forced from 60.0 MiB up (it would pause for 38.0 ms)' short/report.html
results cyclic "$(traced '{cyclic_garbage_share: 0.2}') | $short_runs" <rows
expect_status 0 gclab advise cyclic --max-pause 5ms --json
expect_json '.workloads[0].rejected | any(.collector == "backup")'

# No figure for people has an exponent.
results vast '.heap_multiple = 43712' <<'EOF'
app copying 30 ok 900 1 1
app sweeping 30 ok 900 50000 50000
EOF
expect_status 0 gclab advise vast
expect_text '(43,700x)' "$out"
expect_text '50,000 [' "$out"

# Real runs with room to spare make no full collection. On dial, as set here, nothing dies old; on lru it does.
need_collectors generational
expect_status 0 gclab compare dial:live=1M,young=1,stores=0 lru:live=1M \
    --collectors generational:nursery=256K --heaps 64M --repeats 2 --cache off --out real
expect_status 0 gclab advise real --json
expect_json '.workloads | map(.best) | all(.full_pause_ns > 0 and .collections > 8)
    and (.[0].caveats[0] | contains("none is expected")) and (.[1].caveats[0] | contains("would come to one"))'

sed -i '$d' real/runs.jsonl
expect_status 0 gclab advise real
expect_text '--resume' "$out"

# A stage of a search that was cut short does not hide what the one before it found.
echo 'app incremental 40 ok 100 20 20' | results cut
results cut/screening <<END
app incremental 40 ok 100 20 20
app marksweep 30 ok 2000 15 15
app marksweep 40 ok 3000 14 14
END
results cut/tuning <<END
app incremental 40 ok 100 21
app marksweep 40 ok 9000 15
END
expect_status 0 gclab advise cut --max-pause 1ms
expect_text 'marksweep: pauses for 9.00 ms at best' "$out"
echo '{"format_version": 2, "repeats": 2, "cache": "off", "cells": {"app": {"marksweep": [41943040]}}}' \
    >cut/tuning/plan.json
expect_status 0 gclab advise cut --max-pause 1ms
expect_text 'marksweep: pauses for 2.00 ms at best' "$out"
# Under other limits, one that the search dropped may be the faster.
expect_status 0 gclab advise cut --max-pause 1s
expect_text 'marksweep: it met these limits in the tuning' "$out"

# A plan that some tool has saved again, with a point in each number, misses no run.
echo '{"format_version": 2.0, "repeats": 2.0, "cache": "off", "cells": {"app": {"incremental": [41943040.0]}}}' >cut/plan.json
expect_status 0 gclab advise cut
expect_no_text 'is unfinished' "$out"
