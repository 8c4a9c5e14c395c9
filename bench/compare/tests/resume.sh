#!/bin/sh
# A comparison that was stopped goes on, with no run lost or repeated.
# shellcheck source=bench/compare/tests/common.sh
. "$(dirname "$0")/common.sh"
need_collectors marksweep semispace
without_gnuplot
rig_workers

set -- "$small_ring" "$small_trees" --collectors marksweep,semispace --heaps 2M --repeats 3 --cache off
expect_status 0 gclab compare "$@" --out whole
runs_of whole >all-runs

# finishes DIR [OPTION...]: the records that it had are kept as they were, and the rest follow.
finishes() {
    folder=$1
    shift
    head -n "$(wc -l <"$folder/runs.jsonl")" "$folder/runs.jsonl" >before
    expect_status 0 gclab compare --resume --out "$folder" "$@"
    head -n "$(wc -l <before)" "$folder/runs.jsonl" | cmp - before || fail "$folder: earlier records changed"
    runs_of "$folder" | cmp - all-runs || fail "$folder: runs were lost or repeated"
    expect_json '.status == "ok"' "$folder/runs.jsonl"
    expect_equal "$(find "$folder/timelines" -type f | wc -l)" 12 "the number of side files"
    [ -s "$folder/report.html" ] || fail "$folder has no report"
}

after_records 3 stopped "kill -INT \$PPID; exec sleep 600"
expect_status 130 env --default-signal=INT "$GCLAB" compare "$@" --out stopped
expect_records length stopped 3
after_records 7 stopped "kill -KILL \$PPID; exec sleep 600"
expect_status 137 gclab compare --resume --out stopped
expect_records length stopped 7

expect_status 0 gclab compare --resume --out stopped --dry-run
expect_text '5 runs: 5 timing' "$out"
expect_refusal '--repeats was 3 and is now 4' gclab compare --resume --out stopped --repeats 4
expect_refusal '--heaps was 2M and is now 3M; --events was not given and is now cycles' \
    gclab compare --resume --out stopped --heaps 3M --events cycles
expect_refusal 'are now ["lru"]' gclab compare lru --resume --out stopped
expect_refusal '--profile was quick and is now full' gclab compare --resume --out stopped --profile full
expect_refusal '--shard was 1/1 and is now 1/2' gclab compare --resume --out stopped --shard 1/2
expect_refusal 'add --resume' gclab compare "$@" --out stopped
expect_refusal 'another comparison' flock stopped "$GCLAB" compare --resume --out stopped
expect_records length stopped 7

# altered FILE COMMAND...: a copy of the stopped comparison, with FILE passed through the command.
altered() {
    file=$1
    shift
    rm -rf altered
    cp -r stopped altered
    "$@" <"stopped/$file" >"altered/$file"
}
altered runs.jsonl jq -c '.build_id = "0123"'
expect_refusal "build has changed, from 0123" gclab compare --resume --out altered
altered runs.jsonl jq -c '.machine_id = "0123"'
expect_refusal 'the machine has changed' gclab compare --resume --out altered
altered runs.jsonl sed '2s/:/;/'
expect_refusal 'line 2' gclab compare --resume --out altered
altered plan.json jq '.format_version = 3'
expect_refusal newer gclab compare --resume --out altered
altered plan.json jq 'del(.heaps)'
expect_refusal heaps gclab compare --resume --out altered
altered plan.json jq '.repeats = -1'
expect_refusal repeats gclab compare --resume --out altered
altered plan.json head -n 3
expect_refusal plan.json gclab compare --resume --out altered
altered plan.json sed '1s/^/\xef\xbb\xbf/; s/$/\r/'
finishes altered

# Killed while it wrote.
altered runs.jsonl head -c -100
: >altered/timelines/w0-c0-h0-r2.timeline.zst.partial-1
finishes altered
expect_text 'cut short' "$err"

finishes stopped "$@"
finishes stopped

# A limit on the size of files stands in for a disk that fills up, in the middle of a line.
after_records 5 full "prlimit --pid \$PPID --fsize=\$((\$(wc -c <full/runs.jsonl) + 100))"
expect_status 1 gclab compare "$@" --out full
expect_text 'go on with --resume --out full' "$err"
expect_text 'File too large' "$err"
expect_records length full 5
expect_equal "$(find full/timelines -type f | wc -l)" 5 "the number of side files"
finishes full

# A worker that meets the limit has not crashed, and its run is made again.
after_records 4 limited "kill -XFSZ \$\$"
expect_status 1 gclab compare "$@" --out limited
expect_text 'ulimit -f' "$err"
expect_records length limited 4
finishes limited

# The command that begins a comparison can be the one that resumes it, but there must be one to begin.
expect_refusal 'nothing to resume' gclab compare --resume --out absent
expect_refusal '--resume needs --out' gclab compare --resume
expect_status 0 gclab compare "$@" --resume --out absent
runs_of absent | cmp - all-runs || fail "--resume in a new folder made other runs"

# Version 1 of plan.json, as the first release wrote it.
mkdir first
cp "$GCLAB_SOURCE/bench/compare/tests/plan-1.json" first/plan.json
: >first/runs.jsonl
finishes first
expect_json .machine.id first/machine.json

# Version 2, which lists its cells.
mkdir second
cp "$GCLAB_SOURCE/bench/compare/tests/plan-2.json" second/plan.json
: >second/runs.jsonl
finishes second

# The command that it suggests works as printed, whatever the folder's name.
expect_status 0 gclab compare "$small_trees" --collectors semispace --heaps 1M --repeats 1 --cache off --out "it's \$HOME"
suggestion=$(sed -n 's/^gclab: 1 run; if stopped, go on with: //p' "$err")
expect_status 0 eval "$suggestion"
expect_text '0 of 1 runs are left' "$err"
