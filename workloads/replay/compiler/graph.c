#include "workloads/replay/compiler/graph.h"

#include <string.h>

typedef struct word_group {
    uint64_t index;
    uint32_t mask, first_slot;
} word_group;

enum { LEAST_BLOCK_SLOTS = 1024, MOST_BLOCK_SLOTS = (2 << 20) / sizeof(graph_slot) };

bool graph_open(graph *now, history *past) {
    *now =
        (graph){.past = past,
                .nodes = compilation_table(past->job, past->cell_count, sizeof(graph_node)),
                .fates = compilation_table(past->job, past->cell_count, sizeof(graph_fate)),
                .block_slots = past->cell_count < LEAST_BLOCK_SLOTS ? LEAST_BLOCK_SLOTS : MOST_BLOCK_SLOTS};
    return now->nodes && now->fates;
}

static bool is_pooled(const graph_node *node) {
    return node->later_group_count == 0 && node->slot_count <= GRAPH_POOLED_SLOTS;
}

void graph_close(graph *now) {
    for (size_t cell = 0; now->nodes && cell < now->past->cell_count; cell++)
        if (!is_pooled(&now->nodes[cell])) free(now->nodes[cell].slots);
    while (now->blocks.count > 0) free(array_pop(&now->blocks));
    array_free(&now->blocks);
    free(now->nodes);
    free(now->fates);
    *now = (graph){0};
}

static graph_slot *take_from_pool(graph *now, size_t count) {
    graph_slot *spare = now->spare_slots[count];
    if (spare) {
        now->spare_slots[count] = spare->next_in;
        __builtin_prefetch(spare->next_in);
        return spare;
    }
    if (now->uncut_slots < count) {
        if (!array_reserve(&now->blocks, now->blocks.count + 1)) return NULL;
        graph_slot *block = compilation_table(now->past->job, now->block_slots, sizeof *block);
        if (!block) return NULL;
        now->blocks.items[now->blocks.count++] = block;
        now->uncut_slots = now->block_slots;
    }
    now->uncut_slots -= count;
    return array_last(&now->blocks) + now->uncut_slots;
}

/* Leaves room for the slots, before their groups. */
static graph_slot *take_later_groups(graph *now, graph_node *node) {
    const size_t count = node->later_group_count;
    word_group *groups = malloc(count * sizeof *groups);
    if (!groups) return NULL;
    for (size_t i = 0; i < count; i++) {
        const step group = spool_pop(&now->past->shapes);
        groups[i] = (word_group){step_number(group), group.other, node->slot_count};
        node->slot_count += graph_count_bits(group.other);
    }
    graph_slot *slots = malloc(node->slot_count * sizeof *slots + count * sizeof *groups);
    if (slots) memcpy(slots + node->slot_count, groups, count * sizeof *groups);
    free(groups);
    return slots;
}

bool graph_add(graph *now, trace_cell cell, uint64_t size) {
    compilation *job = now->past->job;
    const step shape = spool_pop(&now->past->shapes);
    graph_node *node = &now->nodes[cell];
    *node = (graph_node){.size = size,
                         .slot_count = graph_count_bits(shape.other),
                         .first_mask = shape.other,
                         .later_group_count = (uint32_t)step_number(shape),
                         .number = ++now->born};
    if (node->slot_count == 0 && node->later_group_count == 0) return !job->failed;
    node->slots = is_pooled(node)               ? take_from_pool(now, node->slot_count)
                  : node->later_group_count > 0 ? take_later_groups(now, node)
                                                : malloc(node->slot_count * sizeof(graph_slot));
    if (!compilation_has_memory(job, node->slots != NULL)) return false;
    for (size_t i = 0; i < node->slot_count; i++) node->slots[i] = (graph_slot){.owner = cell};
    return !job->failed;
}

void graph_remove(graph *now, trace_cell cell) {
    graph_node *node = &now->nodes[cell];
    if (!is_pooled(node)) {
        free(node->slots);
    } else if (node->slots) {
        node->slots->next_in = now->spare_slots[node->slot_count];
        now->spare_slots[node->slot_count] = node->slots;
    }
    node->slots = NULL;
    node->number = TRACE_NULL;
    now->fates[cell] = FATE_LIVE;
}

graph_slot *graph_find_later_slot(const graph_node *node, uint64_t word) {
    const size_t count = node->later_group_count;
    if (count == 0) return NULL;
    const word_group *groups = (const word_group *)(node->slots + node->slot_count);
    const uint64_t index = word / GROUP_WORDS;
    /* An array of pointers has a slot in every group. */
    size_t at = index - groups[0].index;
    if (at >= count || groups[at].index != index) {
        at = 0;
        for (size_t among = count; among > 1; among -= among / 2)
            at += groups[at + among / 2].index <= index ? among / 2 : 0;
    }
    return groups[at].index == index ? graph_slot_in_group(node, groups[at].first_slot, groups[at].mask, word)
                                     : NULL;
}

static int compare_ages(const void *left, const void *right, void *context) {
    const graph_node *nodes = context;
    const trace_object a = nodes[*(const trace_cell *)left].number,
                       b = nodes[*(const trace_cell *)right].number;
    return (a > b) - (a < b);
}

bool graph_list_by_age(const graph *now, cell_list *cells) {
    for (trace_cell cell = 1; cell < now->past->cell_count; cell++)
        if (now->nodes[cell].number != TRACE_NULL && !COMPILATION_PUSH(now->past->job, cells, cell))
            return false;
    if (cells->count > 0) qsort_r(cells->items, cells->count, sizeof *cells->items, compare_ages, now->nodes);
    return true;
}
