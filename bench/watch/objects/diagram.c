#include "bench/watch/objects/diagram.h"

#include "bench/report/escape.h"
#include "bench/support/memory.h"
#include "bench/watch/movie.h"

#include <math.h>
#include <string.h>

enum {
    HEAD_WIDTH = 36,
    SLOT_WIDTH = 18,
    SLOT_HEIGHT = 27,
    BOX_HEIGHT = 41, /* with its caption */
    GAP = 20,
    MARGIN = 10,
    ABOVE_RUN = 58, /* for its space's name, and for arrows */
    ABOVE_ROW = 36,
    BELOW_ROW = 34,
    LEAST_WIDTH = 380,
    MOST_WIDTH = 860,
    NEAR_BYTES = SCRIPT_MAX_OBJECT_BYTES + 192, /* more than any object, less than a block */
    NAME_CHARACTERS = 4,
};

static int by_address(const void *a, const void *b) {
    const uint64_t first = ((const diagram_place *)a)->address, second = ((const diagram_place *)b)->address;
    return (first > second) - (first < second);
}

static const diagram_place *place_of(const diagram *self, uint64_t address) {
    if (!self->places.count) return NULL;
    return bsearch(&(diagram_place){.address = address}, self->places.items, self->places.count,
                   sizeof(diagram_place), by_address);
}

static void add_place(diagram *self, uint64_t address) {
    if (place_of(self, address)) return;
    if (!array_push(&self->places, (diagram_place){.address = address})) memory_require(NULL);
    qsort(self->places.items, self->places.count, sizeof(diagram_place), by_address);
}

static int larger(int a, int b) {
    return a > b ? a : b;
}

static void arrange(diagram *self) {
    int x = MARGIN, y = -BOX_HEIGHT - BELOW_ROW;
    self->width = LEAST_WIDTH;
    for (size_t i = 0; i < self->places.count; i++) {
        diagram_place *place = &self->places.items[i];
        place->starts_run = i == 0 || place->address - place[-1].address > NEAR_BYTES;
        if (place->starts_run || x + self->box_width + MARGIN > MOST_WIDTH) {
            x = MARGIN;
            y += BOX_HEIGHT + BELOW_ROW + (place->starts_run ? ABOVE_RUN : ABOVE_ROW);
        }
        place->x = x;
        place->y = y;
        self->width = larger(self->width, x + self->box_width + MARGIN);
        x += self->box_width + GAP;
    }
    self->height = larger(y + BOX_HEIGHT + BELOW_ROW, BOX_HEIGHT);
}

diagram diagram_make(const script *plan, gc_abilities abilities, const scene *scenes, size_t count) {
    diagram self = {.plan = plan, .abilities = abilities};
    int most_slots = 2;
    for (size_t number = 1; number <= SCRIPT_MAX_OBJECTS; number++)
        most_slots = larger(most_slots, (int)plan->objects[number].drawn_count);
    self.box_width = HEAD_WIDTH + most_slots * SLOT_WIDTH;
    for (const scene *seen = scenes; seen < scenes + count; seen++)
        for (size_t i = 0; i < seen->object_count; i++) add_place(&self, seen->objects[i].address);
    arrange(&self);
    return self;
}

void diagram_free(diagram *self) {
    array_free(&self->places);
}

static void draw_place(FILE *stream, const diagram *self, const scene *seen, const diagram_place *place) {
    if (place->starts_run) {
        const int top = place->y - ABOVE_RUN;
        fprintf(stream, "<path class='rule' d='M0 %dH%d'/><text class='space' x='%d' y='%d'>", top + 1,
                self->width, MARGIN, top + 18);
        escape_html(stream, scene_space_at(seen, place->address));
        fputs("</text>", stream);
    }
    if (!scene_at(seen, place->address))
        fprintf(stream, "<rect class='vacant' x='%d' y='%d' width='%d' height='%d' rx='4'/>", place->x,
                place->y, self->box_width, BOX_HEIGHT);
}

/* It is both the box's class and its caption, so that no state is told by colour alone. */
static const char *state_of(const scene *seen, const scene_object *object) {
    static const char *const colours[] = {[COLOUR_WHITE] = "white",
                                          [COLOUR_GREY] = "grey",
                                          [COLOUR_SCANNING] = "scanning",
                                          [COLOUR_BLACK] = "black"};
    if (object->forwarding) return "forwarded";
    if (object->colour != COLOUR_NONE) return colours[object->colour];
    return seen->live & object_set_of(object->number) ? "live" : "dead";
}

static int slot_middle(const diagram *self, const diagram_place *place, const script_object *object,
                       size_t index) {
    return place->x + self->box_width - (int)(object->drawn_count - index) * SLOT_WIDTH + SLOT_WIDTH / 2;
}

static void draw_box(FILE *stream, const diagram *self, const scene *seen, const scene_object *object) {
    const diagram_place *place = place_of(self, object->address);
    const script_object *described = &self->plan->objects[object->number];
    const int x = place->x, y = place->y;
    fprintf(stream, "<g class='box %s'><rect x='%d' y='%d' width='%d' height='%d' rx='4'/>",
            state_of(seen, object), x, y, self->box_width, BOX_HEIGHT);
    /* An address that serves as an id is told apart by its end. */
    const size_t length = strlen(described->name),
                 cut = length > NAME_CHARACTERS ? length - NAME_CHARACTERS + 1 : 0;
    fprintf(stream, "<text%s x='%d' y='%d'>%s", length > 2 ? " class='long'" : "", x + HEAD_WIDTH / 2, y + 20,
            cut ? "…" : "");
    escape_html(stream, described->name + cut);
    fprintf(stream, "</text><text class='state' x='%d' y='%d'>%s</text><path d='M%d %dh%d",
            x + self->box_width / 2, y + BOX_HEIGHT - 4, state_of(seen, object), x, y + SLOT_HEIGHT,
            self->box_width);
    for (size_t i = 0; i < described->drawn_count; i++)
        fprintf(stream, "M%d %dv%d", slot_middle(self, place, described, i) - SLOT_WIDTH / 2, y, SLOT_HEIGHT);
    fputs("'/></g>", stream);
}

static void draw_count_and_roots(FILE *stream, const diagram *self, const scene_object *object) {
    const diagram_place *place = place_of(self, object->address);
    if (self->abilities.counts_references)
        fprintf(stream,
                "<circle class='count' cx='%d' cy='%d' r='9'/><text class='count' x='%d' y='%d'>%u</text>",
                place->x + 1, place->y + BOX_HEIGHT - 2, place->x + 1, place->y + BOX_HEIGHT + 2,
                object->count);
    if (!object->roots) return;
    fprintf(stream, "<path class='root' d='M%d %dv15'/><text class='root' x='%d' y='%d'>", place->x + 8,
            place->y - 22, place->x - 2, place->y - 26);
    if (object->roots > 1) fprintf(stream, "%u ", object->roots);
    fprintf(stream, "root%s</text>", object->roots > 1 ? "s" : "");
}

/* It starts `depth` below the top of its box. Within a row, an arrow to the right goes over it and one to the
 * left under it. */
static void draw_arrow(FILE *stream, const char *kind, const diagram_place *from, int x, int depth,
                       const diagram_place *to) {
    enum { TIP = 7 };
    const int end_x = to->x + HEAD_WIDTH * 2 / 3, y = from->y + depth;
    const bool is_level = from->y == to->y, arrives_above = is_level ? to->x > from->x : to->y > from->y;
    const int side = arrives_above ? -1 : 1, end_y = to->y + BOX_HEIGHT / 2 + side * (BOX_HEIGHT / 2 + TIP);
    const int bend = is_level ? (int)fmin(16 + abs(end_x - x) / 12., arrives_above ? 44 : 28) : 44;
    fprintf(stream,
            "<circle class='dot' cx='%d' cy='%d' r='3'/><path class='%s' d='M%d %dC%d %d %d %d %d %d'/>", x,
            y, kind, x, y, x, is_level ? end_y + side * bend : y - side * bend, end_x, end_y + side * bend,
            end_x, end_y);
}

static void draw_edges(FILE *stream, const diagram *self, const scene_object *object) {
    const diagram_place *from = place_of(self, object->address), *to = NULL;
    if (object->forwarding) {
        to = place_of(self, object->forwarding);
        if (to)
            draw_arrow(stream, "forwarding", from, from->x + SLOT_WIDTH / 2, to->y > from->y ? BOX_HEIGHT : 0,
                       to);
        return;
    }
    const script_object *described = &self->plan->objects[object->number];
    for (size_t i = 0; i < described->drawn_count; i++)
        if ((to = place_of(self, object->slots[i])))
            draw_arrow(stream, "edge", from, slot_middle(self, from, described, i), SLOT_HEIGHT / 2, to);
}

static void draw_pointer(FILE *stream, const char *anchor, int x, const diagram_place *place,
                         const char *label) {
    fprintf(stream, "<text class='pointer' x='%d' y='%d' text-anchor='%s'>%s</text>", x,
            place->y + BOX_HEIGHT + 13, anchor, label);
}

/* Cheney's two pointers: before the first copy in to-space that is not black, and after the last. */
static void draw_queue(FILE *stream, const diagram *self, const scene *seen) {
    const diagram_place *scan = NULL, *last = NULL;
    for (const diagram_place *place = self->places.items; place < self->places.items + self->places.count;
         place++) {
        const scene_object *copy = scene_at(seen, place->address);
        if (!copy || strcmp(scene_space_at(seen, place->address), "to-space") != 0) continue;
        if (copy->colour < COLOUR_GREY) return;
        if (!scan && copy->colour != COLOUR_BLACK) scan = place;
        last = place;
    }
    if (scan) draw_pointer(stream, "start", scan->x - 4, scan, "▲scan");
    if (last)
        draw_pointer(stream, "end", last->x + self->box_width + MARGIN, last,
                     scan ? "free▲" : "scan = free▲");
}

char *diagram_draw(const diagram *self, const scene *seen) {
    draft drawing;
    FILE *stream = draft_open(&drawing);
    for (size_t i = 0; i < self->places.count; i++) draw_place(stream, self, seen, &self->places.items[i]);
    for (size_t i = 0; i < seen->object_count; i++) draw_box(stream, self, seen, &seen->objects[i]);
    for (size_t i = 0; i < seen->object_count; i++) draw_edges(stream, self, &seen->objects[i]);
    for (size_t i = 0; i < seen->object_count; i++) draw_count_and_roots(stream, self, &seen->objects[i]);
    draw_queue(stream, self, seen);
    return draft_close(&drawing);
}
