#include "gc/parts/memory/side_tables.h"

#include "gc/parts/memory/budget.h"
#include "gc/parts/memory/os.h"

enum { SIDE_ALIGNMENT = 64 };

static size_t present_part(const gc_budget *budget, size_t most_bytes, size_t limit_bytes) {
    if (limit_bytes == budget->most_bytes) return most_bytes;
    return (size_t)((double)most_bytes * (double)limit_bytes / (double)budget->most_bytes);
}

static char *take(gc_budget *budget, size_t bytes, size_t charged_bytes) {
    if (charged_bytes > gc_excess(budget->limit_bytes, budget->used_bytes) ||
        bytes > gc_budget_unassigned_bytes(budget))
        return NULL;
    char *start = budget->side.lowest -= bytes;
    budget->side_bytes += charged_bytes;
    gc_budget_charge(budget, charged_bytes);
    gc_os_touch(start, charged_bytes);
    return start;
}

void *gc_budget_take_side(gc_budget *budget, size_t bytes) {
    bytes = gc_round_up(bytes, SIDE_ALIGNMENT);
    return take(budget, bytes, bytes);
}

static void *add(gc_budget *budget, gc_table table) {
    gc_side_tables *side = &budget->side;
    GC_ASSERT(side->count < GC_MAX_TABLES);
    table.most_bytes = gc_round_up(table.most_bytes, SIDE_ALIGNMENT);
    const size_t charged_bytes = present_part(budget, table.most_bytes, budget->limit_bytes);
    table.start = take(budget, table.most_bytes, charged_bytes);
    if (!table.start) return NULL;
    side->tables[side->count++] = table;
    side->most_bytes += table.most_bytes;
    side->charged_bytes += charged_bytes;
    return table.start;
}

void *gc_budget_take_table(gc_budget *budget, size_t most_bytes) {
    return add(budget, (gc_table){.most_bytes = most_bytes});
}

void *gc_budget_take_list(gc_budget *budget, size_t share, gc_list_fitter *fit, void *owner) {
    return add(budget, (gc_table){.most_bytes = budget->most_bytes / share, .fit = fit, .owner = owner});
}

void gc_side_tables_follow_limit(gc_budget *budget, size_t old_limit_bytes) {
    gc_side_tables *side = &budget->side;
    size_t charged_bytes = 0;
    for (const gc_table *table = side->tables; table < side->tables + side->count; table++) {
        const size_t before = present_part(budget, table->most_bytes, old_limit_bytes);
        const size_t bytes = present_part(budget, table->most_bytes, budget->limit_bytes);
        charged_bytes += bytes;
        if (table->fit) table->fit(table->owner, bytes);
        if (bytes > before) gc_residency_prepare(budget, table->start + before, bytes - before);
    }
    budget->side_bytes += charged_bytes - side->charged_bytes;
    budget->used_bytes -= side->charged_bytes;
    gc_budget_charge(budget, charged_bytes);
    side->charged_bytes = charged_bytes;
    if (budget->limit_bytes < old_limit_bytes) side->untrimmed = side->count, side->trimmed_bytes = 0;
}

/* A survivor may lie far above the present size, so of a table only the pages of zeros can go. */
bool gc_side_tables_trim_some(gc_budget *budget) {
    gc_side_tables *side = &budget->side;
    if (!side->untrimmed) return false;
    const gc_table *table = &side->tables[side->untrimmed - 1];
    size_t kept = present_part(budget, table->most_bytes, budget->limit_bytes);
    if (table->fit) kept = table->fit(table->owner, kept);
    const size_t first = gc_min(gc_max(kept, side->trimmed_bytes), table->most_bytes);
    const char *piece_end = gc_align_up(table->start + first + 1, GC_TRIMMED_BYTES);
    const size_t end = gc_min((size_t)(piece_end - table->start), table->most_bytes);
    gc_os_trim(table->start + first, end - first, table->fit ? GC_TRIM_ALL : GC_TRIM_ZEROS);
    side->trimmed_bytes = end;
    if (end == table->most_bytes) side->untrimmed--, side->trimmed_bytes = 0;
    return true;
}
