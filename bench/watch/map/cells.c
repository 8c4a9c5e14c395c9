#include "bench/watch/map/cells.h"

#include <string.h>

enum { UNCLAIMED = MAP_NO_CELL + 1, FIRST_MIX = '(' };

/* The place of copied <= live <= held among all such triples, in order of the last. */
static int mix_number(int copied, int live, int held) {
    return held * (held + 1) * (held + 2) / 6 + live * (live + 1) / 2 + copied;
}

static int parts_of(uint64_t bytes, uint64_t cell_bytes, int least) {
    const int parts = (int)((bytes * MAP_CELL_PARTS + cell_bytes / 2) / cell_bytes);
    return parts < least ? least : parts > MAP_CELL_PARTS ? MAP_CELL_PARTS : parts;
}

/* One survivor is enough to pin a block, so anything live gets a part. */
char map_cell_code(gc_film_bytes bytes, uint64_t cell_bytes) {
    if (!bytes.claimed && !bytes.held) return UNCLAIMED;
    const int copied = parts_of(bytes.copied, cell_bytes, bytes.copied > bytes.live / 2);
    const int live = parts_of(bytes.live, cell_bytes, bytes.live > 0);
    return (char)(FIRST_MIX +
                  mix_number(copied, live, parts_of(bytes.held, cell_bytes, live ? live : bytes.held > 0)));
}

map_cell_parts map_cell_parts_of(char code) {
    map_cell_parts parts = {0};
    if (code == UNCLAIMED) memset(parts.letters, 'u', MAP_CELL_PARTS);
    const int number = code - FIRST_MIX;
    if (number < 0 || number >= mix_number(0, 0, MAP_CELL_PARTS + 1)) return parts;
    int held = 0, live = 0;
    while (mix_number(0, 0, held + 1) <= number) held++;
    while (mix_number(0, live + 1, held) <= number) live++;
    const int copied = number - mix_number(0, live, held);
    for (int i = 0; i < MAP_CELL_PARTS; i++)
        parts.letters[i] = "cldf"[(i >= copied) + (i >= live) + (i >= held)];
    return parts;
}

static void draw_runs(FILE *stream, const char *row, char letter, size_t y) {
    for (const char *run = row; (run = strchr(run, letter));) {
        const size_t length = strspn(run, (char[]){letter, '\0'});
        fprintf(stream, "M%td %zuh%zu", MAP_LEFT + (run - row), y, length);
        run += length;
    }
}

void map_cells_draw(FILE *stream, const char *cells) {
    for (const char *letter = "ufdlc"; *letter; letter++) {
        fprintf(stream, "<path class='%c' d='", *letter);
        for (size_t first = 0; cells[first]; first += MAP_COLUMNS) {
            char row[MAP_COLUMNS * MAP_CELL_PARTS + 1] = "";
            for (size_t i = 0; i < MAP_COLUMNS && cells[first + i] != MAP_NO_CELL; i++)
                memcpy(row + i * MAP_CELL_PARTS, map_cell_parts_of(cells[first + i]).letters, MAP_CELL_PARTS);
            draw_runs(stream, row, *letter, MAP_TOP + first / MAP_COLUMNS * MAP_ROW_HEIGHT);
        }
        fputs("'/>", stream);
    }
}
