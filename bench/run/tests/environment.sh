#!/bin/sh
# No variable changes a result unless it is passed on purpose, and then it is recorded.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq
need_collectors semispace
trees=binary-trees:depth=10

expect_refusal 'not set' gclab run semispace "$trees" --env GC_NO_SUCH_VARIABLE
expect_refusal 'NAME=VALUE' gclab run semispace "$trees" --env =1
expect_refusal 'two values' gclab minheap semispace "$trees" --env A=1 --env A=2
expect_refusal 'not UTF-8' gclab run semispace "$trees" --env "$(printf 'A=\377')"

if has_collector boehm && ! is_sanitized; then
    expect_status 0 env GC_DONT_GC=1 "$GCLAB" run boehm "$trees" --heap 1M --json
    expect_json '.environment == null and .collections > 0 and (.allocator_library | startswith("libgc "))'
    expect_status 1 env GC_DONT_GC=1 "$GCLAB" run boehm "$trees" --heap 1M --json --env GC_DONT_GC
    expect_json '.status == "out_of_memory" and .environment == {GC_DONT_GC: "1"}'
    expect_no_text 'without' "$err"
fi

# A copy of gclab gets workers that write down their environment.
mkdir -p tree/bench/support tree/bench/worker
: >tree/bench/support/layout.h
cp "$GCLAB" tree/bench/gclab
for name in worker-semispace checked-semispace; do
    printf '#!/bin/sh\nenv >>seen\nexec "%s" "$@"\n' "$(dirname "$GCLAB")/worker/$name" >"tree/bench/worker/$name"
    chmod +x "tree/bench/worker/$name"
done
meddle() {
    : >seen
    env GC_MARKERS=1 MALLOC_CONF=tcache:false MALLOC_ARENA_MAX=1 Mimalloc_verbose=1 JE_MALLOC_CONF= \
        GLIBC_TUNABLES=glibc.malloc.mxfast=0 LD_PRELOAD= LD_AUDIT= VALGRIND_OPTS=-v KEPT=1 \
        LD_LIBRARY_PATH="${LD_LIBRARY_PATH:-/nowhere}" tree/bench/gclab "$@"
}
unwanted='^(GC_|MALLOC_|Mimalloc|JE_|GLIBC_TUNABLES|LD_PRELOAD|LD_AUDIT|VALGRIND_OPTS)'

expect_status 0 meddle run semispace "$trees" --check --json
expect_json '.environment == null'
expect_equal "$(grep -E "$unwanted" seen || true)" ''
expect_text KEPT=1 seen
expect_text LD_LIBRARY_PATH= seen
expect_equal "$(grep -c 'workers run without' "$err")" 1
expect_text 'GC_MARKERS, GLIBC_TUNABLES, JE_MALLOC_CONF, LD_AUDIT, LD_PRELOAD, MALLOC_ARENA_MAX, MALLOC_CONF' "$err"

expect_status 0 meddle minheap semispace binary-trees:depth=4 --json --env MALLOC_CONF --env 'GC_MARKERS=2,=3'
expect_json '.environment == {GC_MARKERS: "2,=3", MALLOC_CONF: "tcache:false"}'
expect_equal "$(grep -E "$unwanted" seen | sort -u | tr '\n' ' ')" 'GC_MARKERS=2,=3 MALLOC_CONF=tcache:false '
expect_equal "$(grep -c 'workers run without' "$err")" 1
