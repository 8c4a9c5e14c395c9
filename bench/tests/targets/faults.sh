#!/bin/sh
# usage: faults.sh PROGRAMS_FOLDER [COLLECTOR...]
# The most page faults in a timed run, and the most resident memory, of each collector that keeps to a budget:
# on every workload and shipped trace, and on a program that shifts between sizes, in tight heaps and in 1 GiB.
# shellcheck source=bench/tests/targets/lib.sh
. "$GCLAB_SOURCE/bench/tests/targets/lib.sh"
programs=$1
shift

gclab list --json >list.json
# Each collector with its defaults, and with each other barrier or number of generations.
collectors=${*:-$(jq -r '.collectors[] | select(.abilities.outside_budget | not) | .name,
    "\(.name):\(.settings[] | select(.name | IN("remset", "barrier", "generations")) |
        "\(.name)=\(((.choices | split("|")) - [.default])[])")"' list.json)}
for mib in 16 400; do
    expect_status 0 gclab capture -o "shifting-$mib.trace" -- "$programs/shifting" "$mib"
done

# Lines of a size of page, a workload and a heap.
{
    # Three turnovers fill the tight heap.
    jq -r '(.workloads[] | .name + if any(.settings[]; .name == "turnover") then ":turnover=3" else "" end),
        .traces[].name | "small \(.) 2.2x", "huge \(.) 1G"' list.json
    for pages in small huge; do
        printf '%s shifting-%s\n' "$pages" '16.trace 2.2x' "$pages" '400.trace 1.2x' "$pages" '400.trace 1G'
    done
} >runs.txt

# usage: run_all COLLECTOR
run_all() {
    while read -r pages workload heap; do
        launcher='env'
        [ "$pages" = huge ] || launcher=$programs/without-huge-pages
        # Running out of memory is a finding, and has no faults to count.
        "$launcher" "$GCLAB" run "$1" "$workload" --heap "$heap" --json 2>/dev/null || true
    done <runs.txt >"$1.jsonl"
}

# A count is no time, so they may run side by side.
running=0
for collector in $collectors; do
    run_all "$collector" &
    running=$(((running + 1) % 2))
    [ "$running" -ne 0 ] || wait
done
wait

# usage: worst COLLECTOR SELECTION FIGURE; sets `figure` and `where`.
worst() {
    jq -s "map(select(.status == \"ok\" and $2) | .figure = ($3)) | max_by(.figure)" "$1.jsonl" >worst.json
    figure=$(jq .figure worst.json)
    where=$(jq -r '"\(.workload) in \(.heap_bytes / 1048576 | round) MiB"' worst.json)
}

for collector in $collectors; do
    expect_equal "$(wc -l <"$collector.jsonl")" "$(wc -l <runs.txt)" "the number of runs of $collector"
    expect_json '.status | IN("ok", "out_of_memory", "unsupported")' "$collector.jsonl"
    worst "$collector" true .page_faults
    judge "$collector: faults, on $where" "$figure" at-most 1000
    worst "$collector" '.heap_bytes == 1073741824' '.peak_rss_bytes / .heap_bytes'
    # A manual allocator's pages cannot be moved to where it wants them.
    most=$(jq 'if .abilities.needs_frees then 2 else 1.25 end' worst.json)
    judge "$collector: resident over heap, on $where" "$figure" at-most "$most"
done
finish
