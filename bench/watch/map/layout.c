#include "bench/watch/map/layout.h"

#include "bench/report/escape.h"
#include "bench/support/memory.h"
#include "bench/support/units.h"
#include "bench/watch/map/cells.h"

#include <string.h>

enum { MOST_ROWS = 100, LABEL_HEIGHT = 14 };

static int by_address(const void *a, const void *b) {
    const uint64_t first = ((const map_place *)a)->address, second = ((const map_place *)b)->address;
    return (first > second) - (first < second);
}

static uint64_t region_of(const gc_film_spaces *spaces, uint64_t address) {
    for (size_t i = 0; i < spaces->count; i++)
        if (address < spaces->each[i].end) return spaces->each[i].region;
    return 0;
}

static void merge_cells(map_layout *layout) {
    layout->cell_bytes *= 2;
    size_t kept = 0;
    for (size_t i = 0; i < layout->places.count; i++) {
        const uint64_t address = layout->places.items[i].address & ~(layout->cell_bytes - 1);
        if (!kept || layout->places.items[kept - 1].address != address)
            layout->places.items[kept++].address = address;
    }
    layout->places.count = kept;
}

static size_t rows_for(size_t positions) {
    return (positions + MAP_COLUMNS - 1) / MAP_COLUMNS;
}

static void assign_positions(map_layout *layout, const gc_film_spaces *spaces) {
    size_t next = 0;
    for (size_t i = 0; i < layout->places.count; i++) {
        map_place *place = &layout->places.items[i];
        if (i && region_of(spaces, place->address) != region_of(spaces, place[-1].address))
            next = (rows_for(next) + 1) * MAP_COLUMNS;
        place->position = next++;
    }
    layout->rows = rows_for(next);
}

map_layout map_layout_make(const film *source) {
    map_layout layout = {.cell_bytes = source->cell_bytes};
    const gc_film_frame *last = NULL;
    for (film_entry entry = {0}; film_next(source, &entry);)
        if (entry.frame) last = entry.frame;
    /* A frame has all the cells of those before it. */
    if (!last || !last->cell_count) return layout;
    if (!array_resize(&layout.places, last->cell_count)) memory_require(NULL);
    for (size_t i = 0; i < last->cell_count; i++)
        layout.places.items[i].address = film_cells(last)[i].address;
    qsort(layout.places.items, layout.places.count, sizeof(map_place), by_address);
    while (layout.places.count > (size_t)MOST_ROWS * MAP_COLUMNS) merge_cells(&layout);
    assign_positions(&layout, &last->spaces);
    return layout;
}

void map_layout_free(map_layout *layout) {
    array_free(&layout->places);
}

int map_layout_height(const map_layout *layout) {
    return MAP_TOP + (int)layout->rows * MAP_ROW_HEIGHT + LABEL_HEIGHT;
}

/* The first place whose address is not below. */
static size_t place_from(const map_layout *layout, uint64_t address) {
    size_t low = 0, high = layout->places.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (layout->places.items[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_bytes(gc_film_bytes *sum, gc_film_bytes more) {
    sum->copied += more.copied;
    sum->live += more.live;
    sum->held += more.held;
    sum->claimed += more.claimed;
}

static uint64_t excess(uint64_t a, uint64_t b) {
    return a > b ? a - b : 0;
}

static void fill_cells(const map_layout *layout, const gc_film_frame *taken, movie_frame *frame) {
    gc_film_bytes *sums = memory_zeroed(layout->places.count + 1, sizeof *sums), total = {0};
    for (size_t i = 0; taken && i < taken->cell_count; i++) {
        const gc_film_cell *cell = &film_cells(taken)[i];
        add_bytes(&sums[place_from(layout, cell->address & ~(layout->cell_bytes - 1))], cell->bytes);
        add_bytes(&total, cell->bytes);
    }
    frame->figures = (heap_figures){.live = total.live,
                                    .copied = total.copied,
                                    .dead = excess(total.held, total.live),
                                    .free = excess(total.claimed, total.held)};
    frame->cells = text_format("%*s", (int)(layout->rows * MAP_COLUMNS), "");
    for (size_t i = 0; i < layout->places.count; i++)
        frame->cells[layout->places.items[i].position] = map_cell_code(sums[i], layout->cell_bytes);
    free(sums);
}

static void draw_key(FILE *stream, heap_figures figures) {
    const struct {
        char letter;
        const char *name;
        uint64_t bytes;
    } keys[] = {{'l', "live", figures.live},
                {'c', "of it copied", figures.copied},
                {'d', "dead", figures.dead},
                {'f', "free", figures.free}};
    for (int i = 0; i < 4; i++) {
        const int x = MAP_LEFT + i * MAP_COLUMNS * MAP_CELL_PARTS / 4;
        fprintf(stream, "<path class='%c' d='M%d 9h14'/><text class='soft' x='%d' y='13'>%s</text>",
                keys[i].letter, x, x + 19, keys[i].name);
        fprintf(stream, "<text class='figure' x='%d' y='31'>%s</text>", x, units_bytes(keys[i].bytes).text);
    }
}

static int top_of(size_t position) {
    return MAP_TOP + (int)(position / MAP_COLUMNS) * MAP_ROW_HEIGHT - MAP_ROW_HEIGHT / 2;
}

static void draw_boundary(FILE *stream, size_t position) {
    const int x = MAP_LEFT + (int)(position % MAP_COLUMNS) * MAP_CELL_PARTS;
    fprintf(stream, "<path class='boundary' d='M%d %dH%dV%dH%d'/>", MAP_LEFT,
            top_of(position) + (x > MAP_LEFT ? MAP_ROW_HEIGHT : 0), x, top_of(position), MAP_WIDTH);
}

static void draw_spaces(FILE *stream, const map_layout *layout, const gc_film_spaces *spaces) {
    int lowest_label = 0;
    for (const gc_film_space *space = spaces->each; space < spaces->each + spaces->count; space++) {
        const size_t first = place_from(layout, space->start), end = place_from(layout, space->end);
        if (first == end) continue;
        const size_t position = layout->places.items[first].position;
        const int top = top_of(position),
                  bottom = top_of(layout->places.items[end - 1].position) + MAP_ROW_HEIGHT;
        if (space->start != space->region && position) draw_boundary(stream, position);
        const int middle = (top + bottom) / 2 + 4;
        lowest_label = middle > lowest_label + LABEL_HEIGHT ? middle : lowest_label + LABEL_HEIGHT;
        fprintf(stream, "<path class='bracket' d='M%d %dh-3V%dh3'/><text x='%d' y='%d' text-anchor='end'>",
                MAP_LEFT - 2, top + 2, bottom - 2, MAP_LEFT - 9, lowest_label);
        escape_html(stream, space->name);
        fputs("</text>", stream);
    }
}

void map_layout_draw(const map_layout *layout, const gc_film_frame *taken, movie_frame *frame) {
    fill_cells(layout, taken, frame);
    draft drawing;
    draw_key(draft_open(&drawing), frame->figures);
    if (taken) draw_spaces(drawing.stream, layout, &taken->spaces);
    frame->drawing = draft_close(&drawing);
}
