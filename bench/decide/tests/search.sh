#!/bin/sh
# gclab advise, from a program or a trace to an answer.
# shellcheck source=bench/decide/tests/common.sh
. "$(dirname "$0")/common.sh"
need perl
need_collectors jemalloc generational marksweep

# The program's output stays out of the JSON, and its failure is told.
# shellcheck disable=SC2016 # perl's variables
expect_status 0 gclab advise --memory 4M --no-manual --time-limit 20s --json --out found -- \
    perl -e 'my %h; $h{$_ % 2000} = "x" x ($_ % 300) . $_, delete $h{($_ + 1000) % 2000} for 1 .. 30000;
             print "the program speaks\n"; exit 3'
cp "$out" first.json
expect_text 'the program speaks' "$err"
expect_json '.folder == "found" and any(.warnings[]; contains("exit status 3"))
    and (.workloads[0] | .program_cpu_ns > 0 and .best.program_time_ratio > 0 and .best.heap_bytes <= 4194304
        and all(.best, .runners_up[], .rejected[]; .collector != "jemalloc" and .collector != "mimalloc"))'
for kept in perl.trace report.html screening/report.html; do [ -s "found/$kept" ] || fail "no $kept"; done
expect_text 'finalists of a search' found/report.html

# Every collector is accounted for: advised, ruled out, or named as not tried.
for name in $GCLAB_COLLECTORS; do
    case $name in nogc | jemalloc | mimalloc) continue ;; esac
    expect_json ".workloads[0] | [(.best, .runners_up[], .rejected[]).collector] + .not_tried
        | any(split(\":\")[0] == \"$name\")"
done
# The answer is of the last stage's own runs, and the folder gives it again.
best=$(jq -r '.workloads[0].best.collector' first.json)
expect_equal "$(jq -r --arg best "$best" 'select(.collector == $best).collector' found/runs.jsonl | sort -u)" "$best"
expect_status 0 gclab advise found --memory 4M --no-manual --json
expect_equal "$(jq -c .workloads "$out")" "$(jq -c .workloads first.json)" 'the advice from the folder'

expect_refusal 'never overwritten' gclab advise found/perl.trace --out found
expect_refusal 'nothing is run' gclab advise found --time-limit 1min
expect_refusal 'and then a program' gclab advise perl app.pl
expect_refusal 'too small for any heap' gclab advise found/perl.trace --memory 256
expect_status 2 gclab advise -- ./absent
expect_text absent "$err"
[ -z "$(ls results)" ] || fail "a search that never began left $(ls results)"

# A folder does not hide the program of its name, and results may still come after the dashes.
mkdir true
expect_status 2 gclab advise --out idle -- true
expect_text 'no allocations' "$err"
expect_status 0 gclab advise -- found

# The time limit ends a program that ignores the request to stop.
# shellcheck disable=SC2016 # perl's variables
expect_status 0 gclab advise --time-limit 2s --json -- perl -e '$SIG{TERM} = "IGNORE"; sleep 200'
expect_json 'any(.warnings[]; contains("share of the time limit")) and any(.warnings[]; contains("signal 9"))'

# A trace that is too long for the time is measured around its peak, which here comes late.
awk 'BEGIN {
    print "gclab-trace 1"
    for (i = 1; i <= 600000; i++) {
        print "alloc", i, i == 450000 ? 900000 : 32
        if (i > 100) print "free", i - 100
    }
}' | gclab trace convert - -o long.trace
expect_status 0 gclab advise long.trace --memory 1T --time-limit 2s --out long --json
expect_json 'any(.warnings[]; test("section.*peak.*allocations 3[0-9,]+ to 5[0-9,]+ of 600,000")) and .workloads[0].left_out != null'
expect_json '.peak_live_bytes > 900000' long/runs.jsonl
# Nor is there time to touch a heap that is far larger than the trace could fill.
expect_json 'any(.warnings[]; startswith("No heap above"))'
expect_json '.heap_bytes < 134217728' long/screening/runs.jsonl
