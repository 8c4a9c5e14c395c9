# shellcheck shell=sh
# For the tests of replay through the command.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq

collectors=$(gclab list --json | jq -r '.collectors[].name')
any_collector=$(echo "$collectors" | head -n 1)
[ -n "$any_collector" ] || fail "gclab lists no collector"

leaks_cycles='(.abilities | .counts_references and (.reclaims_cycles | not))'

# run_everywhere TRACE OPTION...: leaves one record for each collector in $out, whatever its status.
run_everywhere() {
    for collector in $collectors; do
        gclab run "$collector" "$@" --json || true
    done >"$out" 2>"$err"
    expect_equal "$(wc -l <"$out")" "$(echo "$collectors" | wc -l)" "the number of records ($(cat "$err"))"
}

# expect_each FILTER: true of every record in $out. A failure names the collectors.
expect_each() {
    wrong=$(jq -c "select(($1) | not) | {collector, status, reason, checksum, collections, end_live_objects}" "$out")
    [ -z "$wrong" ] || fail "not true: $1: $wrong"
}

# expect_held LIVE LEAKED: every run ended well, with one checksum and LIVE objects. Counting holds LEAKED more.
expect_held() {
    expect_each "
        .status == \"ok\" and .checksum == $(head -n 1 "$out" | jq .checksum) and
        if .abilities.outside_budget then .end_live_objects == .trace.description.allocations
        elif .abilities.conservative then .end_live_objects == null or .end_live_objects >= $1
        elif $leaks_cycles then .end_live_objects == $1 + $2
        else .end_live_objects == $1 end"
}

# rings frees|roots|no-pointers: writes a trace of 1,000 rings of three objects, each with a tail of one. A table
# keeps the last 100. So 401 objects live to the end, and 3,600, of 1.4 MB, die in or behind cycles.
rings() {
    awk -v style="$1" '
        function store(source, slot, target) {
            if (style != "no-pointers") print "store", source, slot, target
        }
        BEGIN {
            print "gclab-trace 1\nalloc 1 800"
            for (ring = 0; ring < 1000; ring++) {
                first = 2 + 4 * ring
                for (i = 0; i < 4; i++) print "alloc", first + i, 300 + (ring + i) % 7 * 33
                for (i = 0; i < 3; i++) store(first + i, 0, first + (i + 1) % 3)
                store(first + 2, 5, first + 3)
                store(1, ring % 100, first)
                for (i = 0; i < 4; i++) {
                    if (style == "roots") print "drop", first + i
                    else if (ring >= 100) print "free", first - 400 + i
                }
            }
        }'
}

# queue OBJECTS LIVE: writes a trace of a linked queue of that length, which is freed whole at the end.
queue() {
    awk -v objects="$1" -v live="$2" 'BEGIN {
        print "gclab-trace 1"
        for (i = 1; i <= objects; i++) {
            print "alloc", i, 16
            if (i > 1) print "store", i - 1, 0, i
            if (i > live) print "free", i - live
        }
        for (i = objects - live + 1; i <= objects; i++) print "free", i
    }'
}
