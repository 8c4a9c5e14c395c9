#!/bin/sh
# Counters and simulations have passes of their own, and nothing runs beside a timing.
# shellcheck source=bench/compare/tests/common.sh
. "$(dirname "$0")/common.sh"
need_collectors jemalloc semispace
valgrind=$(command -v valgrind || :)
without_gnuplot

set -- --collectors jemalloc,semispace --heaps 2.5x,3.5x --repeats 2
rm -f "$scratch/bin/valgrind"
expect_status 0 gclab compare "$small_ring" "$@" --cache simulated --out absent
expect_text 'cache misses are unavailable' "$err"
expect_json '.cache.source == "unavailable" and (.cache.reason | contains("valgrind"))' absent/runs.jsonl

if [ -n "$valgrind" ] && ! is_sanitized; then
    cat >"$scratch/bin/valgrind" <<EOF
#!/bin/sh
grep -c '"timing"' simulated/runs.jsonl >>timings-before
exec "$valgrind" "\$@"
EOF
    chmod +x "$scratch/bin/valgrind"
    expect_status 0 gclab compare ring:slots=6000,messages=12000 --collectors jemalloc,semispace \
        --heaps 2.5x,18M --repeats 1 --cache simulated --out simulated
    expect_equal "$(sort -u timings-before)" 4 "the timings that were over when a simulation began"
    over_records '.[] | select(.pass == "simulated")' simulated >simulations
    expect_equal "$(wc -l <simulations)" 2 "the number of simulations"
    # Half the size, in half of the heap that is nearest to 3x.
    expect_json '.workload == "ring:slots=6000,messages=12000" and .workload_settings.slots == 3000
        and .cache.reduction == 2 and (.heap_bytes / 1048576 | round) == 9
        and .cache.mutator.l1d_misses > 0 and .cpu_ns == null' simulations
    expect_status 0 gclab compare --resume --out simulated
    expect_text '0 of 8 runs are left' "$err"
    # An allocator that does not fit the heap gets no cache figures there.
    expect_status 0 gclab compare ring:slots=4000,messages=8000 --collectors jemalloc --heaps 3M --repeats 1 \
        --cache simulated --out too-small
    expect_json '.pass == "footprint" and .status == "out_of_memory"' too-small/runs.jsonl
fi

gclab run semispace "$small_trees" --events task-clock >/dev/null 2>&1 || skip "perf_event_open is not allowed here"
rig_workers
cat >"$hook" <<'EOF'
case $0 in */worker-*) [ ! -f counted/runs.jsonl ] || wc -l <counted/runs.jsonl >>records-before ;; esac
EOF
expect_status 0 gclab compare "$small_ring" "$@" --cache off --events task-clock --out counted
expect_records 'map(.pass) | [.[:2], .[2:10], .[10:]] | map([length] + unique)' counted \
    '[[2,"footprint"],[8,"timing"],[4,"counters"]]'
expect_json '(.pass == "counters") == (.events != null)' counted/runs.jsonl
# Each of those that measure began only when every earlier run had its record.
expect_equal "$(head -n 12 records-before)" "$(seq 2 13)"
