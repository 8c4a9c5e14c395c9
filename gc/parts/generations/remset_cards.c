/* A remembered set that is a byte for each card of 512 bytes. The barrier dirties the card of every slot that
 * it writes, with no test, and the collector then has to scan each dirty card of the older objects. */
#include "gc/parts/generations/remset.h"

typedef struct card_walk {
    gc_remset *remset;
    uint8_t wanted; /* cards with any of these bits */
    bool cleans;
    gc_slot_visitor *visit;
    void *context;
    size_t cards;
} card_walk;

static uint8_t *card_of(const gc_remset *remset, const void *address) {
    return gc_card_of(remset->generations->card_of_address_0, address);
}

bool gc_remset_open(gc_remset *remset, gc_generations *generations, bool has_middle) {
    (void)has_middle;
    gc_heap *heap = generations->heap;
    const uintptr_t lowest = (uintptr_t)heap->large.start;
    const uintptr_t highest = (uintptr_t)generations->survivors_start + 2 * generations->survivor_bytes;
    const uint8_t *cards = gc_budget_take_table(&heap->budget, (highest - lowest) / GC_CARD_BYTES + 1);
    generations->card_of_address_0 = (uintptr_t)cards - (lowest >> GC_CARD_SHIFT);
    const size_t crossings = gc_region_bytes(generations->region) / GC_CARD_BYTES;
    *remset = (gc_remset){
        .generations = generations,
        .crossings = gc_budget_take_table(&heap->budget, crossings * sizeof *remset->crossings),
        .crossed_end = generations->region->start,
    };
    return cards && remset->crossings;
}

void gc_remset_retire(gc_remset *remset, gc_mutator *mutator) {
    (void)remset, (void)mutator;
}

static void note_crossings(gc_remset *remset) {
    GC_ASSERT(remset->crossed_end <= remset->generations->top);
    const char *old = remset->generations->region->start;
    size_t offset = (size_t)(remset->crossed_end - old);
    for (size_t card = gc_divide_up(offset, GC_CARD_BYTES); old + offset < remset->generations->top;) {
        const size_t end = offset + gc_header_bytes(((const gc_object *)(old + offset))->header);
        for (; card * GC_CARD_BYTES < end; card++)
            remset->crossings[card] = (uint16_t)((card * GC_CARD_BYTES - offset) / GC_WORD_BYTES);
        offset = end;
    }
    remset->crossed_end = remset->generations->top;
}

/* The start of the first wanted card from that of `from`; or `end` or more, if none begins before it. */
static char *next_card(card_walk *walk, char *from, const char *end) {
    const uint64_t in_any_of_eight = UINT64_MAX / UINT8_MAX * walk->wanted;
    from -= (uintptr_t)from % GC_CARD_BYTES;
    for (uint8_t *card = card_of(walk->remset, from); from < end; card++, from += GC_CARD_BYTES) {
        for (uint64_t eight; end - from > 8 * GC_CARD_BYTES; card += 8, from += 8 * GC_CARD_BYTES) {
            memcpy(&eight, card, sizeof eight);
            if (eight & in_any_of_eight) break;
        }
        if (!(*card & walk->wanted)) continue;
        if (walk->cleans) *card = 0;
        walk->cards++;
        break;
    }
    return from;
}

static void visit_slots_on_card(const card_walk *walk, gc_object *object, size_t slots, const char *card) {
    const ptrdiff_t first = (const gc_value *)card - object->words;
    const ptrdiff_t end = first + GC_CARD_BYTES / GC_WORD_BYTES;
    const bool mapped = object->header & GC_HEADER_MAPPED;
    const size_t limit = gc_min(mapped ? GC_RECORD_MAX_WORDS : slots, (size_t)end);
    for (size_t word = first > 0 ? (size_t)first : 0; word < limit; word++)
        if ((!mapped || (slots >> word & 1)) && gc_is_reference(object->words[word]))
            walk->visit(walk->context, &object->words[word]);
}

static void walk_packed(card_walk *walk, const char *end) {
    char *old = walk->remset->generations->region->start;
    for (char *card = old; (card = next_card(walk, card, end)) < end; card += GC_CARD_BYTES) {
        char *place = card - (size_t)walk->remset->crossings[(card - old) / GC_CARD_BYTES] * GC_WORD_BYTES;
        while (place < card + GC_CARD_BYTES && place < end) {
            gc_object *object = (gc_object *)place;
            place += gc_header_bytes(object->header);
            visit_slots_on_card(walk, object, gc_header_shape(object->header), card);
        }
    }
}

static void walk_large(card_walk *walk) {
    for (gc_large *large = NULL;
         (large = gc_large_space_next(&walk->remset->generations->heap->large, large));) {
        if (large->young) continue;
        gc_object *object = gc_large_object(large);
        const char *end = (char *)&object->words[large->values];
        for (char *card = (char *)object; (card = next_card(walk, card, end)) < end; card += GC_CARD_BYTES)
            visit_slots_on_card(walk, object, large->values, card);
    }
}

static void clean(const gc_remset *remset, const char *start, const char *end) {
    memset(card_of(remset, start), 0, (size_t)(card_of(remset, end) - card_of(remset, start)) + 1);
}

void gc_remset_drain_young(gc_remset *remset, gc_slot_visitor *visit, void *context) {
    const gc_generations *generations = remset->generations;
    note_crossings(remset);
    /* The old space will grow into where eden was. */
    clean(remset, generations->boundaries.young, generations->eden.top);
    card_walk walk = {remset, GC_CARD_DIRTY, .cleans = true, visit, context};
    walk_packed(&walk, generations->top);
    walk_large(&walk);
    remset->peak_cards = gc_max(remset->peak_cards, walk.cards);
}

bool gc_remset_settle_middle(gc_remset *remset) {
    (void)remset;
    return true;
}

void gc_remset_visit_middle(void *remset, gc_slot_visitor *visit, void *context) {
    card_walk walk = {remset, GC_CARD_INTO_MIDDLE, .cleans = false, visit, context};
    walk_packed(&walk, walk.remset->generations->boundaries.middle);
    walk_large(&walk);
}

bool gc_remset_middle_is_crowded(const gc_remset *remset) {
    (void)remset;
    return false;
}

void gc_remset_clear(gc_remset *remset, const char *moved) {
    const gc_generations *generations = remset->generations;
    const gc_region *large = generations->heap->large.region;
    clean(remset, large->start, large->start + large->end_page * GC_PAGE_BYTES);
    clean(remset, generations->region->start, generations->boundaries.young);
    if (moved < remset->crossed_end) remset->crossed_end -= remset->crossed_end - moved;
}

size_t gc_remset_peak(const gc_remset *remset) {
    return remset->peak_cards;
}
