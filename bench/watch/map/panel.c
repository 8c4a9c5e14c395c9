#include "bench/watch/map/panel.h"

#include "bench/support/units.h"
#include "bench/watch/map/cells.h"
#include "bench/watch/map/layout.h"

enum { CAUSES = GC_CAUSE_STOP + 1 };

typedef struct telling {
    movie *whole;
    movie_panel *panel;
    const film *source;
    size_t first_timed;

    gc_film_pause pause;     /* the latest */
    uint64_t pause_ns;       /* or 0 */
    uint64_t unseen[CAUSES]; /* pauses since the last frame */
    gc_film_kind last_kind;
    gc_film_spaces last_spaces;
    heap_figures last;
    uint64_t ticks, collections, framed_collections, pairs;
} telling;

static void take_pause(telling *self, const gc_film_pause *pause) {
    const timeline *timed = &self->source->timed;
    const size_t index = self->panel->pauses - self->first_timed;
    const bool is_timed = self->whole->measure == PAUSES_BY_TIME;
    self->pause = *pause;
    self->pause_ns = is_timed && index < timed->pause_count ? timed->pauses[index].length_ns : 0;
    self->unseen[pause->pause.cause]++;
    self->collections += pause->pause.ends_collection;
    self->panel->copied_bytes += pause->copied_bytes;
    movie_add_pause(self->whole, self->panel, pause->clock, pause->pause.cause,
                    is_timed ? self->pause_ns : pause->traced_bytes + pause->copied_bytes);
}

static void tell_unseen(FILE *stream, const telling *self) {
    bool has_any = false;
    for (int cause = 0; cause < CAUSES; cause++) {
        if (!self->unseen[cause]) continue;
        fprintf(stream, "%s%s (%s)",
                has_any ? ", " : " Pauses since the last frame: ", movie_pause_name((gc_cause)cause),
                units_count(self->unseen[cause]).text);
        has_any = true;
    }
    if (has_any) fputc('.', stream);
}

static void tell_pause(FILE *stream, const telling *self, heap_figures now) {
    const gc_film_pause *pause = &self->pause;
    const bool saw_start = self->last_kind == GC_FILM_BEFORE;
    const uint64_t before = self->last.live + self->last.dead, after = now.live + now.dead;
    fprintf(stream, "Pause %s, a %s, ", units_count(self->panel->pauses).text,
            movie_pause_name(pause->pause.cause));
    if (!saw_start) {
        fputs("ended a cycle.", stream);
    } else if (pause->pause.cause == GC_CAUSE_MINOR && !pause->traced_bytes && before == after) {
        fputs("traced nothing: it promoted the young objects where they lay, live or dead.", stream);
    } else {
        fprintf(stream, "traced %s, ", units_bytes(pause->traced_bytes).text);
        if (pause->copied_bytes) fprintf(stream, "copied %s, ", units_bytes(pause->copied_bytes).text);
        fprintf(stream, "and reclaimed %s.", before > after ? units_bytes(before - after).text : "nothing");
    }
    if (self->pause_ns) fprintf(stream, " It took %s.", units_duration(self->pause_ns).text);
    if (now.dead) fprintf(stream, " %s of dead objects remain.", units_bytes(now.dead).text);
}

static char *sentence_for(telling *self, const gc_film_frame *taken, heap_figures now) {
    draft sentence;
    FILE *stream = draft_open(&sentence);
    if (taken->kind == GC_FILM_AFTER) {
        tell_pause(stream, self, now);
        if (self->last_kind == GC_FILM_BEFORE) movie_tell_of_flip(stream, &self->last_spaces, &taken->spaces);
        self->unseen[self->pause.pause.cause]--;
    } else if (taken->kind == GC_FILM_BEFORE) {
        fprintf(stream, "The program stops for pause %s, at %s allocated.",
                units_count(self->panel->pauses + 1).text, units_bytes(taken->clock).text);
    } else if (taken->kind == GC_FILM_REFUSED) {
        fprintf(stream, "Out of memory: the heap refuses an object of %s, with %s live and %s dead.",
                units_bytes(taken->refused_bytes).text, units_bytes(now.live).text,
                units_bytes(now.dead).text);
    } else {
        fprintf(stream, "The program runs. It has allocated %s.", units_bytes(taken->clock).text);
    }
    tell_unseen(stream, self);
    return draft_close(&sentence);
}

/* Ticks have the same ranks in every panel, and a pause's two frames share theirs. */
static uint64_t rank_of(telling *self, gc_film_kind kind) {
    if (kind == GC_FILM_TICK) return ++self->ticks;
    if (kind == GC_FILM_REFUSED) return 0;
    if (kind == GC_FILM_BEFORE || self->last_kind != GC_FILM_BEFORE) self->pairs++;
    return self->pairs - 1;
}

static void take_frame(telling *self, const map_layout *layout, const gc_film_frame *taken) {
    const bool is_after = taken->kind == GC_FILM_AFTER;
    movie_frame frame = {.at = taken->clock,
                         .rank = rank_of(self, taken->kind),
                         .is_pause_edge = taken->kind != GC_FILM_TICK,
                         .is_worth_a_still = is_after};
    map_layout_draw(layout, taken, &frame);
    frame.sentence = sentence_for(self, taken, frame.figures);
    self->framed_collections += is_after && self->pause.pause.ends_collection;
    self->last_kind = taken->kind;
    self->last = frame.figures;
    self->last_spaces = taken->spaces;
    for (int cause = 0; cause < CAUSES; cause++) self->unseen[cause] = 0;
    movie_add_frame(self->whole, self->panel, frame);
}

static void add_notes(const telling *self, const map_layout *layout) {
    const char *name = self->panel->collector->named;
    text_list *notes = &self->whole->notes;
    if (self->framed_collections < self->collections)
        text_list_add(
            notes, "The collections of %s were sampled: %s of %s have frames. The timeline has every pause.",
            name, units_count(self->framed_collections).text, units_count(self->collections).text);
    if (layout->cell_bytes != self->source->cell_bytes)
        text_list_add(notes, "%s spreads over more addresses, so a row of its map is %s.", name,
                      units_bytes(layout->cell_bytes * MAP_COLUMNS).text);
}

void map_panel_fill(movie *whole, movie_panel *panel, const film *source) {
    telling self = {.whole = whole, .panel = panel, .source = source};
    film_find_timed_pauses(source, &self.first_timed);
    map_layout layout = map_layout_make(source);
    panel->width = MAP_WIDTH;
    panel->height = map_layout_height(&layout);

    movie_frame start = {.sentence = text_copy(layout.rows ? "The heap is empty." : "No frame was taken.")};
    map_layout_draw(&layout, NULL, &start);
    movie_add_frame(whole, panel, start);
    for (film_entry entry = {0}; film_next(source, &entry);) {
        if (entry.pause)
            take_pause(&self, entry.pause);
        else
            take_frame(&self, &layout, entry.frame);
    }
    add_notes(&self, &layout);
    map_layout_free(&layout);
}
