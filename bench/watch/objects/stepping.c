#include "bench/watch/objects/stepping.h"

#include "bench/support/memory.h"
#include "bench/support/places.h"
#include "bench/support/process.h"
#include "bench/support/scratch.h"
#include "bench/support/units.h"
#include "bench/watch/objects/diagram.h"
#include "bench/watch/objects/narration.h"
#include "bench/worker/exchange.h"
#include "gc/checked/film_format.h"

#include <signal.h>
#include <string.h>

#define DEFAULT_TIMEOUT_NS (30 * NS_PER_SECOND)

static heap_figures figures_of(const script *plan, const scene *seen) {
    heap_figures figures = {0};
    for (const scene_object *each = seen->objects; each < seen->objects + seen->object_count; each++) {
        const uint64_t bytes = gc_layout_standard_bytes(script_layout(&plan->objects[each->number]));
        if (each->forwarding)
            figures.copied += bytes;
        else
            *(seen->live & object_set_of(each->number) ? &figures.live : &figures.dead) += bytes;
    }
    return figures;
}

static void add_frames(movie *whole, movie_panel *panel, const script *plan, const scene *scenes,
                       size_t count) {
    const gc_abilities abilities = panel->collector->collector->abilities;
    diagram picture = diagram_make(plan, abilities, scenes, count);
    panel->width = picture.width;
    panel->height = picture.height;
    uint64_t within_operation = 0;
    for (const scene *seen = scenes; seen < scenes + count; seen++) {
        const scene *before = seen > scenes ? seen - 1 : seen;
        within_operation = seen->operation == before->operation ? within_operation + 1 : 0;
        if (seen->kind == SCENE_PAUSE_ENDS) movie_add_pause(whole, panel, seen->operation, seen->cause, 1);
        char *sentence = narrate(plan, abilities, before, seen);
        if (!sentence) continue;
        if (seen->kind == SCENE_OUT_OF_MEMORY) panel->outcome = text_copy(sentence);
        const bool is_an_end = seen == scenes || seen + 2 >= scenes + count;
        movie_add_frame(
            whole, panel,
            (movie_frame){.at = seen->operation,
                          .rank = is_an_end ? 0 : seen->operation + within_operation,
                          .is_pause_edge = seen->kind == SCENE_PAUSE_BEGINS || seen->kind == SCENE_PAUSE_ENDS,
                          .is_worth_a_still = seen->kind == SCENE_MOVED || seen->kind == SCENE_SCANS,
                          .figures = figures_of(plan, seen),
                          .sentence = sentence,
                          .drawing = diagram_draw(&picture, seen)});
    }
    diagram_free(&picture);
}

static char *explain_failure(const process_result *end) {
    if (end->timed_out) return text_copy("The collector did not finish in time.");
    const int length = (int)strcspn(end->errors, "\n");
    if (length) return text_format("The collector failed: %.*s", length, end->errors);
    return text_format("The collector failed: %s", end->signal ? strsignal(end->signal) : "it ended early");
}

static bool run_stepper(movie *whole, movie_panel *panel, const script *plan, process_spec spec,
                        gc_error *error) {
    scratch_file output = {0};
    if (!scratch_open(&output, error)) return false;
    char *name = text_format("stepper-%s", panel->collector->build),
         *path = places_private_file("bench/watch", name);
    spec.argv = (const char *const[]){path, NULL};
    spec.environment = (const char *const[]){GC_FILM_VARIABLE, NULL};
    spec.output = output.descriptor;
    process_result end;
    bool has_scenes = process_run(&spec, &end, error);
    if (has_scenes) {
        size_t bytes = 0;
        scene *scenes = (scene *)scratch_read(&output, &bytes);
        add_frames(whole, panel, plan, scenes, bytes / sizeof *scenes);
        panel->has_failed = end.exit_code != 0;
        if (panel->has_failed && !panel->outcome) panel->outcome = explain_failure(&end);
        has_scenes = panel->frames.count || GC_FAIL(error, GC_ERROR_SYSTEM, "%s did not start: %.*s", name,
                                                    (int)strcspn(end.errors, "\n"), end.errors);
        if (end.exit_code == STEPPER_CANNOT_WRITE || end.signal == SIGXFSZ)
            has_scenes = GC_FAIL(error, GC_ERROR_SYSTEM,
                                 "cannot write the steps to a temporary file; see $TMPDIR and ulimit -f");
        free(scenes);
        process_result_free(&end);
    }
    scratch_close(&output);
    free(name);
    free(path);
    return has_scenes;
}

bool objects_record(movie *whole, script *plan, uint64_t timeout_ns, gc_error *error) {
    /* One more, so that the timeline shows what the last line leaves. */
    whole->end = plan->operation_count + 1;
    if (!array_resize(&whole->lines, whole->end + 1)) memory_require(NULL);
    for (size_t i = 0; i < plan->operation_count; i++) whole->lines.items[i + 1] = plan->operations[i].line;
    text_list_add(
        &whole->notes,
        "Every picture was read from the real collector's heap. A collector needs whole blocks and "
        "tables, so its own budget is ample, and it is asked to collect when its objects would pass %s.",
        units_bytes(plan->heap_bytes).text);
    bool is_well = true;
    for (movie_panel *panel = whole->panels; is_well && panel < whole->panels + whole->panel_count; panel++) {
        snprintf(plan->collector_settings, sizeof plan->collector_settings, "%s",
                 panel->collector->settings_text);
        scratch_file input = {0};
        is_well = scratch_open_in_memory(&input, error) &&
                  exchange_write(input.descriptor, plan, sizeof *plan, 0, error) &&
                  run_stepper(whole, panel, plan,
                              (process_spec){.input = input.descriptor,
                                             .timeout_ns = timeout_ns ? timeout_ns : DEFAULT_TIMEOUT_NS},
                              error);
        scratch_close(&input);
    }
    return is_well;
}
