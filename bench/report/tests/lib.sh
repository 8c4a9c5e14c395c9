# shellcheck shell=sh
# Records with chosen figures, for tests of the report.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq

# add_runs DIR WORKLOAD COLLECTOR MULTIPLE MILLISECONDS [FILTER]
# Three repeats 1% apart, in an order that depends on the collector's name, and a tenth of each in ten
# equal pauses. The jq filter changes each record.
add_runs() {
    mkdir -p "$1"
    jq -nc --arg workload "$2" --arg collector "$3" --argjson multiple "$4" --argjson ms "$5" '
        range(3) as $repeat | ($ms * 10000 * (99 + ($repeat + ($collector | explode | last)) % 3) | round) as $ns | {
            format_version: 1, $workload, $collector, pass: "timing", $repeat, status: "ok", checksum: "1",
            machine_id: "m", build_id: "b", peak_live_bytes: 4194304, heap_multiple: $multiple,
            heap_bytes: (4194304 * $multiple | round), cpu_ns: $ns, wall_ns: $ns, requests: 1000,
            allocated_bytes: 100000000, pause_total_ns: ($ns / 10 | round),
            pauses: {count: 10, p50_ns: ($ms * 10000), p99_ns: ($ms * 10000), max_ns: ($ms * 10000)}
        } | '"${6:-.}" >>"$1/runs.jsonl"
}

# failing STATUS: a filter for add_runs.
failing() {
    echo ".status = \"$1\" | del(.cpu_ns, .wall_ns, .pause_total_ns, .pauses, .checksum)"
}

# The text that a picture shows, on one line.
words_of() {
    xmllint --xpath '//*[local-name() = "text"]/text()' "$1" | tr -s '\n ' ' ' >"$scratch/words"
    echo "$scratch/words"
}
