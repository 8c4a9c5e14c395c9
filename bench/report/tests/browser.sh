#!/bin/sh
# The page as a reader meets it, in headless Chromium. inspect.html has the checks.
# shellcheck source=bench/report/tests/lib.sh
. "$(dirname "$0")/lib.sh"
need gnuplot chromium xmllint
need_collectors marksweep semispace refcount

# One real workload with nine collectors, for every kind of plot.
expect_status 0 env PATH=/nonexistent "$GCLAB" compare cycles:live=512K --collectors marksweep,semispace,refcount \
    --heaps 2x,3x,16x --repeats 2 --cache off --out r
jq -c 'select(.collector != "refcount") | range(3) as $copy | .collector += ":setting=\($copy)"' r/runs.jsonl >copies
cat copies >>r/runs.jsonl

# Four more with chosen figures. marksweep is the fastest only if those that refcount fails count.
for workload in a b c d; do
    add_runs made $workload marksweep 3 10 '.pauses.max_ns = 900000000'
    add_runs made $workload semispace 3 1000 '.pauses.max_ns = 900000000'
    add_runs made $workload refcount 3 0 "$(failing crashed) | .reason = \"it met signal 11\""
done
add_runs made a marksweep 1.5 10 '.cpu_ns *= pow(2; .repeat)'
add_runs made a semispace 1.5 0 "$(failing out_of_memory)"
add_runs made a marksweep 3 1 '.pass = "simulated" | .cache = {source: "simulated", reduction: 8,
    mutator: {l1d_misses: 30, last_level_misses: 3}, collector: {l1d_misses: 10, last_level_misses: 1}}'
for heap in 6 12; do add_runs made d semispace $heap 1000 '.cpu_ns *= pow(2; .repeat)'; done
expect_status 0 gclab report r made
for plot in time overhead throughput pause-distribution longest-pause mmu bmu marksweep-over-time served-latency \
    queued-latency mark-cons tracing-cost leaks; do
    [ -s "r/plots/cycles-live-512k-$plot.svg" ] || fail "no plot of $plot"
done

# A page's bytes are shared among its workloads, so these leave the first too few for all of its pictures.
add_runs crowd z marksweep 3 0 "$(failing unsupported) | select(.repeat == 0) | range(100) as \$n | .workload += \"\\(\$n)\""
expect_status 0 gclab report r crowd --out crowded
cp crowded/report.html crowded.html
expect_text 'is compressed to keep this page small' crowded.html
expect_no_text 'is left out' crowded.html

# Without the script, a link gives a whole file.
sed -n "s/.*download=a-time.svg.gz href='[^,]*,\([^']*\)'.*/\1/p" r/report.html | base64 -d | gzip -d >saved.svg
expect_text 'Time against heap size' "$(words_of saved.svg)"

# The page is moved away from its folder, as it would be in a mail.
mkdir -p tried/runs
expect_status 0 gclab claims --no-run --out tried
cp r/report.html tried/claims.html "$(dirname "$0")/inspect.html" .
cp r/summary.csv expected.txt
browse() {
    # Chromium does not start as root with its sandbox.
    [ "$(id -u)" != 0 ] || set -- --no-sandbox "$@"
    expect_status 0 chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
        --disable-component-update --disable-sync --user-data-dir="$scratch/profile" "$@"
}
browse --allow-file-access-from-files --virtual-time-budget=10000000 --dump-dom "file://$PWD/inspect.html"
sed -n '/<pre/,/<\/pre>/p' "$out" >seen
expect_no_text 'fault:' seen
for check in firstScreen picking files packed pointing failures simulated noise plots phone grey dark withoutScripts printed; do
    expect_text "checked $check" seen
done
