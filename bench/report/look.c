#include "bench/report/look.h"

#include "bench/support/memory.h"

#include <stdlib.h>
#include <string.h>

/* The first six take Okabe and Ito's colours for the colour-blind, and the rest mostly Paul Tol's. Relatives
 * share a shape, hollow or filled. */
static const struct {
    const char *name;
    look style;
} known[] = {
    {"jemalloc", {0x222222, 5, 1}},      {"refcount", {0xd55e00, 11, 3}},
    {"marksweep", {0x0072b2, 7, 1}},     {"semispace", {0x009e73, 9, 2}},
    {"generational", {0xaa4499, 13, 4}}, {"incremental", {0xe69f00, 15, 5}},
    {"conservative", {0x3fa0d8, 6, 2}},  {"refcount-backup", {0x882255, 10, 2}},
    {"markcompact", {0x8a8a20, 8, 2}},   {"sticky-immix", {0x332288, 12, 2}},
    {"immix", {0x117733, 14, 4}},        {"refcount-deferred", {0xcc6677, 3, 4}},
    {"boehm", {0x8c510a, 1, 4}},         {"mimalloc", {0x666666, 4, 2}},
    {"nogc", {0x949494, 2, 3}},          {"parallel-immix", {0x44aa99, 15, 1}},
    {"concurrent", {0xb8860b, 7, 4}},
};
enum { KNOWN = sizeof known / sizeof *known, MARKERS = 15, DASHES = 5 };

static size_t known_index(const char *name, size_t length) {
    size_t index = 0;
    while (index < KNOWN &&
           (strlen(known[index].name) != length || strncmp(known[index].name, name, length) != 0))
        index++;
    return index;
}

/* Each channel steps through the darker values at a rate of its own. */
static look made_up_look(size_t number) {
    const unsigned n = (unsigned)number;
    const unsigned red = (200 + 131 * n) % 211, green = (20 + 59 * n) % 157, blue = (60 + 97 * n) % 223;
    return (look){red << 16 | green << 8 | blue, (int)((4 + 2 * n) % MARKERS) + 1, DASHES};
}

palette palette_of(const summary *results) {
    look *looks = memory_zeroed(results->collector_count + 1, sizeof *looks);
    bool taken[KNOWN + 1] = {[KNOWN] = true};
    /* Plain names choose first, and then those with settings. */
    for (int round = 0; round < 2; round++)
        for (size_t i = 0; i < results->collector_count; i++) {
            const char *name = results->collectors[i].name;
            const size_t index = known_index(name, round == 0 ? strlen(name) : strcspn(name, ":"));
            if (looks[i].marker || taken[index]) continue;
            looks[i] = known[index].style;
            taken[index] = true;
        }
    size_t spare = 0, made_up = 0;
    for (size_t i = 0; i < results->collector_count; i++) {
        if (looks[i].marker) continue;
        while (spare < KNOWN - 1 && taken[spare]) spare++;
        looks[i] = spare < KNOWN - 1 ? known[spare++].style : made_up_look(made_up++);
    }
    return (palette){results->collectors, looks};
}

void palette_free(palette *looks) {
    free(looks->looks);
}

look palette_look(const palette *looks, const summary_collector *collector) {
    if (!collector) return (look){0x4a6078, 7, 1};
    look style = looks->looks[collector - looks->collectors];
    style.name = collector->name;
    style.owner = (size_t)(collector - looks->collectors);
    return style;
}

char *look_classes(look style) {
    text_list classes = {0};
    if (style.name) text_list_add(&classes, "c c%zu", style.owner);
    FOR_EACH_IN (owner, style.more_owners, style.more_count) text_list_add(&classes, "c%zu", *owner);
    char *all = text_list_join(&classes, " ");
    text_list_free(&classes);
    return all;
}

void look_write_marker(FILE *stream, look style) {
    static const char *const strokes[] = {"M-4 0h8M0-4v8", "M-4-4l8 8m0-8l-8 8",
                                          "M-4 0h8M0-4v8M-4-4l8 8m0-8l-8 8"};
    static const char *const outlines[] = {"M-4-4h8v8h-8z",     "M-4 0a4 4 0 108 0a4 4 0 10-8 0",
                                           "M0-4l5 8H-5z",      "M0 4l5-8H-5z",
                                           "M0-5l5 5-5 5-5-5z", "M0 5l4.8-3.5L3-4H-3l-1.8 5.5z"};
    const bool filled = style.marker > 3 && style.marker % 2 == 1;
    fprintf(stream, "<svg class='marker%s' viewBox='-6 -6 12 12' color='#%06x'><path d='%s'/></svg>",
            filled ? " filled" : "", style.colour,
            style.marker <= 3 ? strokes[style.marker - 1] : outlines[(style.marker - 4) / 2]);
}
