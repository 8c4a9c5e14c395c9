#!/bin/sh
# What cannot be watched is refused with the reason, and an earlier page stays whole.
# shellcheck source=bench/watch/tests/lib.sh
. "$(dirname "$0")/lib.sh"
need_collectors semispace refcount

echo earlier >heap.html
printf 'gclab-trace 1\nalloc 1 16\ndrop 1\nstore 1 0 1\n' >dead.trace
printf 'gclab-trace 1\nalloc 1 16\n# watch: sweep\n' >slip.trace
{ echo gclab-trace 1; seq -f 'alloc %g 16' 65; } >many.trace

expect_refusal 'one workload' gclab watch semispace
expect_refusal 'empty' gclab watch , lru
expect_refusal 'nonesuch' gclab watch semispace,nonesuch lru
expect_refusal 'at most 24' gclab watch "$(yes semispace | head -n 25 | paste -sd,)" lru
expect_refusal 'choose from cycle' gclab watch --lesson nonesuch
expect_refusal 'is the workload' gclab watch semispace lru --lesson cycle
expect_refusal 'map or objects' gclab watch semispace lru --view both
expect_refusal 'it is no trace' gclab watch semispace lru --view objects
expect_refusal 'over 64 objects' gclab watch semispace many.trace --view objects
expect_refusal 'line 4' gclab watch semispace dead.trace
expect_refusal 'line 3' gclab watch semispace slip.trace
expect_refusal 'cannot be' gclab watch --lesson cheney --heap auto
expect_refusal 'past the end' gclab watch --lesson cheney --step 1000
expect_refusal '--max-size must be' gclab watch --lesson cheney --max-size 1K
expect_refusal 'same file' gclab watch semispace many.trace -o ./many.trace
expect_refusal 'nowhere' gclab watch semispace lru -o nowhere/heap.html
expect_refusal 'allows one' gclab watch refcount splay:live=256K,threads=2
if has_collector jemalloc; then expect_refusal 'no safepoints' gclab watch jemalloc splay:live=256K,threads=2; fi
if has_collector boehm; then expect_refusal 'boehm cannot be watched' gclab watch boehm lru; fi

# shellcheck disable=SC2016 # The inner shell expands it.
expect_status 1 sh -c 'ulimit -f 150 && exec "$GCLAB" watch semispace binary-trees:depth=8'
expect_text 'ulimit -f' "$err"
expect_equal "$(cat heap.html)" earlier
expect_equal "$(echo heap.html*)" heap.html
