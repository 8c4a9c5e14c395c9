#include "gc/parts/parallel/backlog.h"

#include <gclab/inline/races.h>

enum { BLOCK_WORDS = GC_LINE_BLOCK_BYTES / GC_WORD_BYTES };

bool gc_backlog_open(gc_backlog *backlog, const gc_line_space *lines) {
    gc_budget *budget = lines->region->budget;
    const size_t blocks = gc_region_bytes(lines->region) / GC_LINE_BLOCK_BYTES;
    *backlog = (gc_backlog){.lines = lines, .lock = PTHREAD_MUTEX_INITIALIZER};
    backlog->seen = gc_budget_take_table(budget, gc_bitmap_bytes(blocks * BLOCK_WORDS));
    backlog->links = gc_budget_take_table(budget, blocks * sizeof *backlog->links);
    return backlog->seen && backlog->links;
}

/* At the end, so that many objects gather in a block between two visits. */
static void list_block(gc_backlog *backlog, size_t number) {
    const uint32_t link = (uint32_t)number + 1;
    pthread_mutex_lock(&backlog->lock);
    if (!backlog->links[number]) {
        backlog->links[number] = link;
        atomic_store_explicit(backlog->first ? &backlog->links[backlog->last - 1] : &backlog->first, link,
                              memory_order_relaxed);
        backlog->last = link;
    }
    pthread_mutex_unlock(&backlog->lock);
}

void gc_backlog_add(gc_backlog *backlog, gc_object *const *objects, size_t count) {
    const char *start = backlog->lines->start;
    for (size_t i = 0; i < count; i++) {
        const size_t index = (size_t)((const char *)objects[i] - start) / GC_WORD_BYTES;
        gc_backlog_see(backlog->seen, index);
        GC_YIELD_POINT();
        if (!backlog->links[index / BLOCK_WORDS]) list_block(backlog, index / BLOCK_WORDS);
    }
}

static bool unlist_block(gc_backlog *backlog, gc_backlog_cursor *cursor) {
    if (gc_backlog_is_empty(backlog)) return false;
    pthread_mutex_lock(&backlog->lock);
    const size_t link = backlog->first;
    if (link) {
        const uint32_t next = atomic_exchange(&backlog->links[link - 1], 0);
        atomic_store_explicit(&backlog->first, next == link ? 0 : next, memory_order_relaxed);
        *cursor = (gc_backlog_cursor){.next = (link - 1) * BLOCK_WORDS, .end = link * BLOCK_WORDS};
    }
    pthread_mutex_unlock(&backlog->lock);
    GC_YIELD_POINT();
    return link != 0;
}

static size_t read_block(const gc_backlog *backlog, gc_backlog_cursor *cursor, gc_object **taken,
                         size_t most) {
    const gc_line_space *lines = backlog->lines;
    size_t count = 0;
    uint64_t unread = ~(gc_bit(cursor->next) - 1);
    for (size_t word = cursor->next / GC_BITS_PER_WORD; word < cursor->end / GC_BITS_PER_WORD; word++) {
        uint64_t grey = unread & __atomic_load_n(&backlog->seen[word], __ATOMIC_SEQ_CST) &
                        ~__atomic_load_n(&lines->marks[word], __ATOMIC_RELAXED);
        for (; grey; grey &= grey - 1) {
            const size_t index = word * GC_BITS_PER_WORD + gc_lowest_bit(grey);
            if (count == most) {
                cursor->next = index;
                return count;
            }
            taken[count++] = (gc_object *)(lines->start + index * GC_WORD_BYTES);
        }
        unread = UINT64_MAX;
    }
    cursor->next = cursor->end;
    return count;
}

size_t gc_backlog_take(gc_backlog *backlog, gc_backlog_cursor *cursor, gc_object **taken, size_t most) {
    size_t count = 0;
    while (!count && (cursor->next < cursor->end || unlist_block(backlog, cursor)))
        count = read_block(backlog, cursor, taken, most);
    return count;
}

/* All that was seen is live, so a block that is free again has no bit. */
void gc_backlog_forget(gc_backlog *backlog, size_t first_block, size_t end_block) {
    for (size_t number = first_block; number < end_block; number++)
        if (backlog->lines->blocks[number].claimed)
            memset(&backlog->seen[number * GC_LINE_BLOCK_MARK_WORDS], 0, gc_bitmap_bytes(BLOCK_WORDS));
}
