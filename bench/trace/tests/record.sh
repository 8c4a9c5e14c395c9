#!/bin/sh
# gclab record, from the program to the advice on its trace.
# shellcheck source=bench/support/tests/lib.sh
. "$GCLAB_TEST_LIB"
need jq cc
need_collectors generational

# A list of 20,000 pairs is live at the peak, and a teardown follows.
cat >app.c <<'END'
#include <gclab/gc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
int main(int argc, char **argv) {
    const char *way = argc > 1 ? argv[1] : "";
    gc_mutator *m = gc_mutator_attach(gc_heap_create(&(gc_options){.max_mutators = !strcmp(way, "threads") + 1}, NULL));
    gc_frame frame;
    gc_root roots[2];
    gc_frame_push(m, &frame, roots, 2);
    for (int i = 0; i < 60100; i++) {
        if (i % 20000 == 0) gc_root_set(m, &roots[0], gc_null());
        if (i == 60000 && strcmp(way, "unmarked")) gc_mark_region_ends(m);
        const gc_value pair = gc_new(m, &roots[1], gc_array(2));
        gc_init(m, pair, 1, gc_root_get(m, &roots[0]));
        gc_root_set(m, &roots[0], pair);
        gc_root_set(m, &roots[1], gc_null());
        if (i % 100 == 99) gc_mark_request_done(m);
    }
    if (!strcmp(way, "abruptly")) _Exit(0);
    while (!strcmp(way, "forever")) pause();
    return 0;
}
END
expect_status 0 gclab record app.c -o app.trace
expect_status 0 gclab trace info app.trace --json
expect_json '.allocations == 60100 and .stores == 60096 and .frees == 60000 and .replay_peak_live_bytes == 480000
    and .self_recorded and (.stores_scanned | not) and .capture_warnings == [] and .program_cpu_ns > 0
    and .own_requests == 601 and .measured_allocations == 60000 and .root_writes == 120200'
expect_status 0 gclab run generational app.trace --check --json
expect_json '.requests == 600 and .end_live_objects == 100'

# A replay makes up the writes to roots that counting would have paid for.
if has_collector refcount-backup; then
    expect_status 0 gclab run refcount-backup app.c --json
    cp "$out" itself.json
    expect_status 0 gclab run refcount-backup app.trace --json
    expect_json "(.work.count_updates / $(jq .work.count_updates itself.json) - 1 | fabs) < 0.02"
fi

# The list that dies in the last request is no teardown.
expect_status 0 gclab record app.c -o unmarked.trace -- unmarked
expect_status 0 gclab run generational unmarked.trace --json
expect_json '.requests == 601'
rm unmarked.trace

cp app.trace before
expect_refusal 'several mutators' gclab record app.c -o app.trace -- threads
expect_refusal 'unfinished' gclab record app.c -o app.trace -- abruptly
expect_status 1 gclab record app.c -o app.trace --timeout 200ms -- forever
expect_text 'took too long' "$err"
cmp app.trace before
expect_refusal 'same file' gclab record app.c -o app.c
expect_refusal 'gclab capture' gclab record splay -o splay.trace
expect_refusal '-o FILE' gclab record app.c
expect_equal "$(echo ./*.trace*)" ./app.trace

# The peak of a replay is the program's, within the error of the search for that.
expect_status 0 gclab record scheme-spreadsheet:size=40 -o sheet.trace
expect_status 0 gclab run generational scheme-spreadsheet:size=40 --json
cp "$out" itself.json
expect_status 0 gclab run generational sheet.trace --check --json
expect_json "(.peak_live_bytes / $(jq .peak_live_bytes itself.json) - 1 | fabs) < 0.1
    and .requests == $(jq .requests itself.json)"
