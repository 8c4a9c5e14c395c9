#!/bin/sh
# incremental keeps to one step in a pause where memory is hard to come by, and says so where it cannot.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq
need_collectors incremental
small_gcbench=gcbench:depth=12,array=31250

for collector in incremental incremental:barrier=update; do
    # An array arrives in the middle of a cycle; every block is pinned, and its free runs must be borrowed.
    for workload in "$small_gcbench" fragger:live=4M; do
        expect_status 0 gclab run "$collector" "$workload" --heap 2.5x --json
        expect_json '.collections > 5 and .multi_step_pauses == 0'
    done
    expect_status 0 gclab run "$collector" fragger:live=8M --heap 1.6x --json
    expect_json '.collections > 5 and .forced_collections == 0'
done

# The live data grows, so a cycle has far more work than the last. It needs the margin for that.
expect_status 0 gclab run incremental weak:live=4M,turnover=1 --heap 1.5x --json
expect_json '.collections > 3 and .forced_collections == 0'

# The array is half of the heap, so there is no room for it until the tree before it has been collected.
expect_status 0 gclab run incremental gcbench:depth=14 --heap 1.3x
expect_text 'of more than one step' "$out"

# Many small objects live, and only large ones are allocated, so the program comes by too seldom.
cat >buffers.scm <<'END'
(define (pairs n kept) (if (= n 0) kept (pairs (- n 1) (cons (vector n n) kept))))
(define kept (pairs 60000 '()))
(define (churn n sum) (if (= n 0) sum (churn (- n 1) (+ sum (vector-length (make-vector 1500 0))))))
(display (+ (churn 4000 0) (length kept)))
END
# No cycle may spend the pages that the next one needs. Only the change of habit can catch the pacer out.
expect_status 0 gclab run incremental buffers.scm --heap 4500K --json
expect_json '.collections > 20 and .multi_step_pauses > 0 and .forced_collections <= 1'
# With memory to spare, cycles start early enough for one step an allocation.
expect_status 0 gclab run incremental buffers.scm --heap 24M --json
expect_json '.multi_step_pauses * 4 < .pauses.count'

# Hashes of addresses must not make repeats differ, or their pauses could not be filtered.
work='[.pauses.count, .work]'
expect_status 0 gclab run incremental weak:live=1M --json
first=$(jq -c "$work" "$out")
expect_status 0 gclab run incremental weak:live=1M --json
expect_equal "$(jq -c "$work" "$out")" "$first"
