# shellcheck shell=sh
# Records with chosen figures, for tests of the claims.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq

export USUAL='["gcbench:depth=15", "binary-trees:depth=15", "ring:slots=8000,messages=120000", "lru:live=8M",
        "splay:live=4M", "graph:live=4M"]'

# make_runs DIR WORKLOADS COLLECTORS MULTIPLES [FILTER]
# The lists are JSON. Twelve repeats take about 100 ms each, alike within a round; the jq filter changes each record.
make_runs() {
    mkdir -p "$1"
    jq -nc --argjson workloads "$2" --argjson collectors "$3" --argjson multiples "$4" '
        def slower($name; $factor): if .collector == $name then .cpu_ns = (.cpu_ns * $factor | round) else . end;
        def ends($status): .status = $status | del(.cpu_ns, .wall_ns, .pause_total_ns, .checksum);
        $workloads[] as $workload | $collectors[] as $collector | $multiples[] as $multiple | range(12) as $repeat
        | (100000000 + 1000000 * $repeat) as $ns | {
            format_version: 1, $workload, $collector, pass: "timing", $repeat, status: "ok", checksum: "1",
            machine_id: "m", build_id: "b", optimized: true, peak_live_bytes: 4000000, heap_multiple: $multiple,
            heap_bytes: (4000000 * $multiple | round), cpu_ns: $ns, wall_ns: $ns, requests: 1000,
            allocated_bytes: 100000000, pause_total_ns: 1000000, collections: 10
        } | '"${5:-.}" >"$1/runs.jsonl"
}
