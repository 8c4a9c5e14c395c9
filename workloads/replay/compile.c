#include "workloads/replay/compile.h"

#include "workloads/replay/plan.h"
#include "workloads/replay/settings.h"

#include <inttypes.h>
#include <malloc.h>

/* callgrind runs about this much in a few seconds. */
enum { SIMULATED_OPERATIONS = 3000000, SIMULATED_BYTES = 256 << 20 };

static bool read_and_describe(history *past, const char *path, uint64_t object_limit, replay_facts *facts,
                              gc_error *error) {
    trace_reader *reader = trace_reader_open(path, error);
    if (!reader) return false;
    trace_reader_show_progress(reader);
    bool done = replay_history_read(past, reader, object_limit, error);

    const trace_totals *totals = trace_reader_totals(reader);
    const char *warning = trace_reader_warning(reader);
    trace_description *trace = &facts->trace;
    snprintf(trace->format, sizeof trace->format, "%s", trace_reader_format(reader));
    snprintf(trace->warning, sizeof trace->warning, "%s", warning ? warning : "");
    trace->deaths_computed = (totals->traits & (TRACE_HAS_ROOTS | TRACE_HAS_FREES)) == TRACE_HAS_ROOTS;
    trace->lifetimes_guessed = (totals->traits & TRACE_GUESSED_LIFETIMES) != 0;
    trace->stores_scanned = (totals->traits & TRACE_SCANNED_STORES) != 0;
    trace->cut_short = (totals->traits & TRACE_CUT_SHORT) != 0;
    facts->digest = totals->digest;
    facts->is_prefix = past->is_prefix;
    trace->origin = *trace_reader_origin(reader);
    facts->measured_allocations = past->object_count;
    facts->whole_allocations = past->is_prefix ? 0 : past->object_count;
    if (past->is_prefix)
        snprintf(facts->left_out, sizeof facts->left_out,
                 "The measured region leaves out all that follows allocation %" PRIu32 ".",
                 past->object_count);

    if (done && trace->deaths_computed) done = replay_history_compute_deaths(past, reader, error);
    trace_reader_close(reader);
    array_free(&past->places);
    done = done && replay_history_describe(past, trace, error);
    /* The C library would keep the tables of these passes, and the next need blocks too large for the holes.
     */
    malloc_trim(0);
    return done;
}

replay_program *replay_compile(const char *path, const gc_settings *settings, gc_error *error) {
    const bool cut_cycles = settings && settings->values[REPLAY_SETTING_CYCLES].whole == REPLAY_CYCLES_CUT;
    const uint64_t objects = settings ? settings->values[REPLAY_SETTING_OBJECTS].whole : 0;
    history past = {0};
    step_list plan = {0};
    replay_program *program = calloc(1, sizeof *program);
    bool done =
        (program || COMPILE_OUT_OF_MEMORY(error)) &&
        read_and_describe(&past, path, objects > 0 ? objects : UINT64_MAX, &program->header.facts, error) &&
        replay_plan_make(&past, cut_cycles, &plan, program, error);
    array_free(&past.steps);
    done = done && replay_plan_encode(&past, &plan, program, error) &&
           replay_program_add_addresses(program, false, error);
    array_free(&plan);
    replay_history_free(&past);
    if (done) return program;
    replay_program_free(program);
    return NULL;
}

bool replay_simulation_settings(const replay_facts *facts, const gc_settings *settings, char *text,
                                size_t text_bytes) {
    const double excess = (double)facts->operations / SIMULATED_OPERATIONS +
                          (double)facts->trace.allocated_bytes / SIMULATED_BYTES;
    if (excess <= 1) return false;
    const uint64_t objects = (uint64_t)((double)facts->trace.allocations / excess) + 1;
    snprintf(text, text_bytes, "cycles=%s,objects=%" PRIu64,
             settings ? settings->values[REPLAY_SETTING_CYCLES].text : "keep", objects);
    return true;
}
