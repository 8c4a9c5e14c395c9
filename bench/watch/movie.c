#include "bench/watch/movie.h"

#include "bench/support/memory.h"
#include "bench/support/units.h"

#include <string.h>

static size_t bytes_of(const movie_frame *frame) {
    return strlen(frame->sentence) + strlen(frame->drawing) + (frame->cells ? strlen(frame->cells) : 0);
}

static void free_frame(movie_frame *frame) {
    free(frame->sentence);
    free(frame->drawing);
    free(frame->cells);
}

static void drop_unsampled(movie *self, movie_panel *panel, size_t first) {
    size_t kept = first;
    for (size_t i = first; i < panel->frames.count; i++) {
        movie_frame *frame = &panel->frames.items[i];
        if (frame->rank % self->stride == 0) {
            panel->frames.items[kept++] = *frame;
            continue;
        }
        self->frame_bytes -= bytes_of(frame);
        free_frame(frame);
    }
    panel->frames.count = kept;
}

bool movie_thin(movie *self) {
    const size_t bytes = self->frame_bytes;
    while (self->frame_bytes == bytes && self->stride < UINT32_MAX) {
        self->stride *= 2;
        for (size_t i = 0; i < self->panel_count; i++) drop_unsampled(self, &self->panels[i], 0);
    }
    return self->frame_bytes < bytes;
}

void movie_add_frame(movie *self, movie_panel *panel, movie_frame frame) {
    if (!array_push(&panel->frames, frame)) memory_require(NULL);
    self->frame_bytes += bytes_of(&frame);
    drop_unsampled(self, panel, panel->frames.count - 1);
    while (self->frame_bytes > self->most_bytes && movie_thin(self)) continue;
}

void movie_add_pause(const movie *self, movie_panel *panel, uint64_t at, gc_cause cause, uint64_t height) {
    pause_column *column =
        &panel->columns[(size_t)((double)at / (double)self->end * (MOVIE_TIMELINE_COLUMNS - 1))];
    if (column->count++ == 0 || height > column->highest) {
        column->highest = height;
        column->cause = cause;
    }
    panel->pauses++;
}

static const movie_frame *frame_after(const movie_panel *panel, size_t index) {
    return index + 1 < panel->frames.count ? &panel->frames.items[index + 1] : NULL;
}

/* The panels whose next frames come first go on together, and the others wait. */
void movie_line_up(movie *self) {
    self->steps.count = 0;
    for (movie_step step = {0}; step.at != UINT64_MAX;) {
        if (!array_push(&self->steps, step)) memory_require(NULL);
        step.at = UINT64_MAX;
        for (size_t i = 0; i < self->panel_count; i++) {
            const movie_frame *next = frame_after(&self->panels[i], step.frames[i]);
            if (next && next->at < step.at) step.at = next->at;
        }
        for (size_t i = 0; i < self->panel_count; i++) {
            const movie_frame *next = frame_after(&self->panels[i], step.frames[i]);
            step.frames[i] += next && next->at == step.at;
        }
    }
}

static size_t distance(size_t a, size_t b) {
    return a > b ? a - b : b - a;
}

/* Several maps are best seen at the very same point. */
static bool is_worth_a_still(const movie *self, size_t step) {
    const movie_step *shown = &self->steps.items[step];
    if (self->view == VIEW_MAP && self->panel_count > 1) {
        for (size_t i = 0; i < self->panel_count; i++)
            if (self->panels[i].frames.items[shown->frames[i]].at != shown->at) return false;
        return true;
    }
    const size_t frame = shown->frames[0];
    return self->panels[0].frames.items[frame].is_worth_a_still &&
           frame != self->steps.items[step - 1].frames[0];
}

size_t movie_best_step(const movie *self) {
    const size_t middle = self->steps.count / 2;
    size_t best = 0;
    for (size_t step = 1; step < self->steps.count; step++)
        if (is_worth_a_still(self, step) && (!best || distance(step, middle) < distance(best, middle)))
            best = step;
    return best ? best : middle;
}

char *movie_position(const movie *self, uint64_t at) {
    if (self->view == VIEW_MAP) return text_format("%s allocated", units_bytes(at).text);
    const size_t line = self->lines.items[at];
    return line ? text_format("line %zu", line)
                : text_copy(at ? "after the last line" : "before the first line");
}

void movie_free(movie *self) {
    for (movie_panel *panel = self->panels; panel < self->panels + self->panel_count; panel++) {
        for (size_t i = 0; i < panel->frames.count; i++) free_frame(&panel->frames.items[i]);
        array_free(&panel->frames);
        free(panel->outcome);
    }
    free(self->title);
    free(self->introduction);
    text_list_free(&self->notes);
    text_list_free(&self->listing);
    array_free(&self->lines);
    array_free(&self->steps);
}

const char *movie_pause_name(gc_cause cause) {
    static const char *const names[] = {
        [GC_CAUSE_FULL] = "full collection",
        [GC_CAUSE_MINOR] = "minor collection",
        [GC_CAUSE_MIDDLE] = "middle collection",
        [GC_CAUSE_MARK_STEP] = "marking step",
        [GC_CAUSE_SWEEP] = "sweep",
        [GC_CAUSE_FORCED] = "forced collection",
        [GC_CAUSE_CASCADE] = "cascade of frees",
        [GC_CAUSE_FREE_WALK] = "walk that frees",
        [GC_CAUSE_COUNTS] = "count update",
    };
    return (size_t)cause < sizeof names / sizeof *names ? names[cause] : "stop";
}

void movie_tell_of_flip(FILE *stream, const gc_film_spaces *before, const gc_film_spaces *after) {
    for (size_t i = 1; before->count == after->count && i < before->count; i++) {
        const char *lower = before->each[i - 1].name, *upper = before->each[i].name;
        if (!text_same(lower, upper) && text_same(lower, after->each[i].name) &&
            text_same(upper, after->each[i - 1].name))
            fputs(" The two spaces have changed roles.", stream);
    }
}

FILE *draft_open(draft *self) {
    return self->stream = memory_require(open_memstream(&self->text, &self->bytes));
}

char *draft_close(draft *self) {
    return memory_require(fclose(self->stream) == 0 ? self->text : NULL);
}
