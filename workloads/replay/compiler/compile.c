#include "workloads/replay/compiler/compile.h"

#include "workloads/io/count_text.h"
#include "workloads/replay/compiler/planner.h"
#include "workloads/replay/settings.h"

#include <inttypes.h>

/* callgrind runs about this much in a few seconds. */
enum { SIMULATED_OPERATIONS = 3000000, SIMULATED_BYTES = 256 << 20 };

/* Code that is thrown away need not take memory, or pass through the caches. */
enum { UNKEPT_PIECE_WORDS = 1 << 12 };

/* The shares of the time after reading that have passed when the shapes are found, and when the plan is made.
 */
static const double SHAPES_DONE = 0.05, PLAN_DONE = 0.65;

/* The default of every setting is 0. */
static uint64_t setting(const gc_settings *settings, size_t which) {
    return settings ? settings->values[which].whole : 0;
}

void replay_facts_set_source(replay_facts *facts, const trace_summary *source) {
    trace_description *trace = &facts->trace;
    snprintf(trace->format, sizeof trace->format, "%s", source->format);
    snprintf(trace->warning, sizeof trace->warning, "%s", source->warning);
    trace->origin = source->origin;
    const trace_traits traits = source->totals.traits | source->origin.traits;
    trace->origin.traits = traits & TRACE_DECLARED_TRAITS;
    trace->lifetimes_guessed = (traits & TRACE_GUESSED_LIFETIMES) != 0;
    trace->stores_scanned = (traits & TRACE_SCANNED_STORES) != 0;
    trace->self_recorded = (traits & TRACE_SELF_RECORDED) != 0;
    trace->cut_short = (traits & TRACE_CUT_SHORT) != 0;
}

static bool read_to_end(trace_reader *reader, gc_error *error) {
    trace_batch batch;
    trace_step outcome;
    while ((outcome = trace_reader_take(reader, &batch, error)) == TRACE_STEP_EVENT) continue;
    return outcome == TRACE_STEP_END;
}

/* A file's origin may come last, and says whether self pointers are edges. A stretch is a part of a whole, so
 * it also needs the whole's length. */
static bool look_past_prefix(const history *past, const char *path, trace_reader *reader, bool is_stretch,
                             trace_summary *source, replay_facts *facts) {
    trace_summary end;
    if (!is_stretch && trace_peek(path, &end, NULL)) {
        source->origin = end.origin;
        return true;
    }
    if (!is_stretch && !trace_reader_may_have_full_origin(reader) &&
        (!past->has_self_pointers || source->totals.traits & TRACE_SCANNED_STORES))
        return true;
    past->job->failed = !read_to_end(reader, &past->job->error);
    trace_reader_summarise(reader, source);
    facts->whole_allocations = source->totals.allocations;
    facts->region_allocations = trace_region_allocations(&source->totals);
    return !past->job->failed;
}

static bool read_history(history *past, const char *path, const gc_settings *settings, replay_facts *facts,
                         trace_marks *marks) {
    trace_reader *reader = trace_reader_open(path, &past->job->error);
    if (!reader) return false;
    trace_reader_show_progress(reader);
    const uint64_t objects = setting(settings, REPLAY_SETTING_OBJECTS);
    bool done = history_read(past, reader, objects > 0 ? objects : UINT64_MAX, &facts->is_prefix);

    trace_summary source;
    trace_reader_summarise(reader, &source);
    facts->digest = source.totals.digest;
    facts->whole_allocations = facts->is_prefix ? 0 : past->births;
    facts->region_allocations = facts->is_prefix ? 0 : trace_region_allocations(&source.totals);
    facts->own_requests = source.totals.marks.requests;
    facts->root_writes = source.totals.root_writes;
    *marks = source.totals.marks;
    facts->trace.deaths_computed =
        (source.totals.traits & (TRACE_HAS_ROOTS | TRACE_HAS_FREES)) == TRACE_HAS_ROOTS;
    if (done && facts->is_prefix)
        done =
            look_past_prefix(past, path, reader, setting(settings, REPLAY_SETTING_SKIP) > 0, &source, facts);
    replay_facts_set_source(facts, &source);

    if (done && facts->trace.deaths_computed) done = history_compute_deaths(past, reader);
    trace_reader_close(reader);
    return done;
}

/* The start-up is the longer of the setting's and the marked one, and wins if it reaches into a teardown. A
 * teardown that is not marked is looked for only in a trace that runs to the program's exit. */
static plan_options choose_region(const history *past, trace_marks marks, const gc_settings *settings,
                                  replay_facts *facts) {
    const uint64_t skip = setting(settings, REPLAY_SETTING_SKIP);
    if (skip > 0 && skip >= marks.allocations_before) marks.beginnings = 0;
    facts->skipped_allocations = marks.beginnings > 0 ? marks.allocations_before : skip;
    const bool skips_teardown = setting(settings, REPLAY_SETTING_TEARDOWN) == REPLAY_TEARDOWN_SKIP;
    marks.has_end &= skips_teardown && (skip == 0 || marks.allocations_to_end > skip);
    const bool has_found_one = skips_teardown && !marks.has_end && !facts->is_prefix &&
                               !facts->trace.cut_short &&
                               past->births - past->last_stretch.births > facts->skipped_allocations;
    const plan_options options = {.cut_cycles = setting(settings, REPLAY_SETTING_CYCLES) == REPLAY_CYCLES_CUT,
                                  .startup_births = skip,
                                  .left_out = has_found_one ? past->last_stretch : (teardown){0},
                                  .marks = marks};
    facts->teardown_allocations =
        marks.has_end ? past->births - marks.allocations_to_end : options.left_out.births;
    facts->teardown_frees = options.left_out.deaths;
    facts->measured_allocations = past->births - facts->skipped_allocations - facts->teardown_allocations;
    return options;
}

static void say_what_is_left_out(replay_facts *facts, bool end_is_marked) {
    char startup[100] = "", mixed_in[100] = "", end[300] = "";
    if (facts->teardown_allocations > 0)
        snprintf(mixed_in, sizeof mixed_in, " and %s allocation%s",
                 count_text_of(facts->teardown_allocations).text, plural(facts->teardown_allocations));
    if (facts->skipped_allocations > 0)
        snprintf(startup, sizeof startup, "a start-up of %s allocation%s",
                 count_text_of(facts->skipped_allocations).text, plural(facts->skipped_allocations));
    if (facts->is_prefix || (end_is_marked && facts->teardown_allocations > 0))
        snprintf(end, sizeof end, "all that follows allocation %s",
                 count_text_of(facts->trace.allocations - facts->teardown_allocations).text);
    else if (facts->teardown_frees > 0)
        snprintf(end, sizeof end,
                 "the program's teardown at exit, which is its last %s frees%s (teardown=replay measures it)",
                 count_text_of(facts->teardown_frees).text, mixed_in);
    if (*startup || *end)
        snprintf(facts->left_out, sizeof facts->left_out, "The measured region leaves out %s%s%s.", startup,
                 *startup && *end ? " and " : "", end);
}

static bool compile_history(history *past, trace_marks marks, const gc_settings *settings, int output,
                            size_t piece_words, replay_header *header) {
    compilation *job = past->job;
    replay_facts *facts = &header->facts;
    spool plan;
    spool_show_progress(&past->lives, 0, SHAPES_DONE);
    bool done = spool_open(&plan, job) && history_find_shapes(past, facts->trace.origin.traits);
    const plan_options options = choose_region(past, marks, settings, facts);
    spool_show_progress(&past->events, SHAPES_DONE, PLAN_DONE);
    done = done && plan_make(past, &options, &plan, header);
    history_close(past);
    spool_show_progress(&plan, PLAN_DONE, 1);
    done = done && plan_encode(&plan, past->cell_count, &options, output, piece_words, header);
    spool_close(&plan);

    say_what_is_left_out(facts, options.marks.has_end);
    return done && replay_write_header(output, header, &job->error);
}

bool replay_compile_in_pieces(const char *path, const gc_settings *settings, int output, size_t piece_words,
                              replay_facts *facts, gc_error *error) {
    const uint64_t skip = setting(settings, REPLAY_SETTING_SKIP),
                   objects = setting(settings, REPLAY_SETTING_OBJECTS);
    if (objects > 0 && skip >= objects)
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "skip=%" PRIu64 " leaves nothing of objects=%" PRIu64
                       " to measure; both count from the trace's beginning",
                       skip, objects);
    compilation job = {0};
    history past;
    replay_header header = {0};
    trace_marks marks = {0};
    bool done = history_open(&past, &job) && read_history(&past, path, settings, &header.facts, &marks);
    if (done && skip > 0 && skip >= past.births)
        done = GC_FAIL(&job.error, GC_ERROR_INPUT,
                       "%s: skip=%" PRIu64 " leaves nothing to measure, as the trace has %s allocation%s",
                       path, skip, count_text_of(past.births).text, plural(past.births));
    if (done) {
        progress_begin(&job.line, 1, "compiling %s", path);
        done = compile_history(&past, marks, settings, output, piece_words, &header);
        progress_end(&job.line);
    }
    history_close(&past);
    extents_close(&job.scratch);
    if (done) *facts = header.facts;
    if (!done && error) *error = job.error;
    return done;
}

bool replay_compile_into(const char *path, const gc_settings *settings, int output, replay_facts *facts,
                         gc_error *error) {
    const size_t piece_words = output == REPLAY_NO_OUTPUT ? UNKEPT_PIECE_WORDS : REPLAY_PIECE_WORDS;
    return replay_compile_in_pieces(path, settings, output, piece_words, facts, error);
}

bool replay_simulation_settings(const replay_facts *facts, const gc_settings *settings, char *text,
                                size_t text_bytes) {
    const double excess = (double)facts->measured_operations / SIMULATED_OPERATIONS +
                          (double)facts->measured_bytes / SIMULATED_BYTES;
    if (excess <= 1) return false;
    const uint64_t objects =
        facts->skipped_allocations + (uint64_t)((double)facts->measured_allocations / excess) + 1;
    snprintf(text, text_bytes, "cycles=%s,objects=%" PRIu64 ",skip=%" PRIu64 ",teardown=%s",
             settings ? settings->values[REPLAY_SETTING_CYCLES].text : "keep", objects,
             facts->skipped_allocations, settings ? settings->values[REPLAY_SETTING_TEARDOWN].text : "skip");
    return true;
}
