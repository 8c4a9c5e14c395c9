#include "workloads/trace/formats/valgrind_process.h"

enum { MAX_AWAITING = 64 };

static void forget(valgrind_process *process, size_t index) {
    valgrind_call *calls = process->awaiting.items;
    memmove(&calls[index], &calls[index + 1], (--process->awaiting.count - index) * sizeof *calls);
}

static bool is_lost(const valgrind_call *call) {
    return call->kind != CALL_QUERY && !call->may_lack_result;
}

/* Before version 3.21, realloc of null passes its work to malloc, whose result is the only one. A realloc to
 * no bytes passes it to free, and then has a result of its own. */
static void take_over_realloc(valgrind_process *process, const valgrind_call *next) {
    for (size_t i = process->awaiting.count; i-- > 0;) {
        valgrind_call *call = &process->awaiting.items[i];
        if (call->kind != CALL_REALLOC || call->block != next->block) continue;
        if (next->kind == CALL_FREE && call->size == 0) {
            call->kind = CALL_QUERY;
            return;
        }
        if (next->kind == CALL_ALLOCATE && call->size == next->size) {
            forget(process, i);
            return;
        }
    }
}

static bool free_block(valgrind_process *process, trace_source *source, uint64_t block) {
    if (block == 0) return true;
    process->usage.frees++;
    return source_free(source, &process->blocks, block);
}

static bool allocate_block(valgrind_process *process, trace_source *source, uint64_t block, uint64_t size) {
    process->usage.allocations++;
    process->usage.bytes += size;
    return source_malloc(source, &process->blocks, block, size);
}

bool valgrind_process_call(valgrind_process *process, trace_source *source, valgrind_call call) {
    source->thread = process->rank - 1;
    process->line_open = call.kind != CALL_FREE;
    if (process->awaiting.count > 0 && array_last(&process->awaiting).may_lack_result)
        process->awaiting.count--;
    take_over_realloc(process, &call);
    if (call.kind == CALL_FREE) return free_block(process, source, call.block);
    if (process->awaiting.count == MAX_AWAITING) {
        source->oddities[ODD_LOST_RESULT] += is_lost(&process->awaiting.items[0]);
        forget(process, 0);
    }
    return array_push(&process->awaiting, call) || SOURCE_OUT_OF_MEMORY(source);
}

static bool complete(valgrind_process *process, trace_source *source, valgrind_call call, uint64_t result) {
    process->owed_repeats += call.repeats_result && result != 0;
    process->owes_null = call.repeats_result && result == 0;
    if (call.kind == CALL_QUERY) return true;
    if (result != 0)
        return free_block(process, source, call.block) && allocate_block(process, source, result, call.size);
    if (call.size == 0) return free_block(process, source, call.block);
    /* Memcheck turns a size that may be negative away before it counts the call. */
    if (call.block != 0 && call.size <= INT64_MAX) {
        process->failed_reallocs.allocations++;
        process->failed_reallocs.frees++;
        process->failed_reallocs.bytes += call.size;
    }
    return true;
}

static bool take_repeat(valgrind_process *process, uint64_t result) {
    const bool owed_null = process->owes_null;
    process->owes_null = false;
    if (result == 0) return owed_null;
    if (process->owed_repeats == 0 || !int_map_find(&process->blocks.by_address, result)) return false;
    process->owed_repeats--;
    return true;
}

bool valgrind_process_result(valgrind_process *process, trace_source *source, uint64_t result) {
    process->line_open = false;
    source->thread = process->rank - 1;
    if (take_repeat(process, result)) return true;
    if (process->awaiting.count > 0) {
        const valgrind_call call = array_pop(&process->awaiting);
        /* A last "0" is likelier to be the start of "0x". */
        return source->line_unended && result == 0 ? source_cut(source)
                                                   : complete(process, source, call, result);
    }
    if (result == 0) return true;
    /* Later versions print valloc's result alone. */
    source->oddities[ODD_LOST_CALL]++;
    return allocate_block(process, source, result, 0);
}

/* A number with commas between its thousands, and the words after it. */
static bool take_figure(cursor *text, uint64_t *figure, const char *unit) {
    if (!cursor_decimal(text, figure)) return false;
    for (uint64_t group; cursor_length(text) > 0 && *text->at == ','; *figure = *figure * 1000 + group) {
        text->at++;
        if (!cursor_decimal(text, &group)) return false;
    }
    return cursor_phrase(text, unit);
}

static void compare_usage(const valgrind_process *process, trace_source *source, heap_usage stated) {
    const heap_usage *ours = &process->usage, *failed = &process->failed_reallocs;
    const bool counts_failures = stated.allocations != ours->allocations;
    source_compare_total(source, "allocations", stated.allocations,
                         ours->allocations + counts_failures * failed->allocations);
    source_compare_total(source, "frees", stated.frees, ours->frees + counts_failures * failed->frees);
    source_compare_total(source, "bytes allocated", stated.bytes,
                         ours->bytes + counts_failures * failed->bytes);
}

bool valgrind_process_summary(const valgrind_process *process, trace_source *source, cursor comment,
                              bool inherits) {
    const bool is_early_form = cursor_take(&comment, "malloc/free:");
    heap_usage stated;
    uint64_t blocks;
    if (!inherits && cursor_phrase(&comment, "in use at exit:") &&
        take_figure(&comment, &stated.bytes, "bytes in") && take_figure(&comment, &blocks, "blocks")) {
        source_compare_total(source, "bytes in use at exit", stated.bytes, process->blocks.live_bytes);
        source_compare_total(source, "blocks in use at exit", blocks, process->blocks.by_address.count);
    }
    if (!is_early_form && !cursor_phrase(&comment, "total heap usage:")) return false;
    if (!take_figure(&comment, &stated.allocations, "allocs,") ||
        !take_figure(&comment, &stated.frees, "frees,") ||
        !take_figure(&comment, &stated.bytes, "bytes allocated"))
        return false;
    if (!inherits) compare_usage(process, source, stated);
    return true;
}

void valgrind_process_end(valgrind_process *process, trace_source *source) {
    for (size_t i = 0; i < process->awaiting.count; i++)
        source->oddities[ODD_LOST_RESULT] += is_lost(&process->awaiting.items[i]);
    valgrind_process_free(process);
}

void valgrind_process_free(valgrind_process *process) {
    block_table_free(&process->blocks);
    array_free(&process->awaiting);
    *process = (valgrind_process){0};
}
