/* The calls that the interpreter's loop leaves: of case-lambda, with a rest list, and through apply. */
#include "workloads/scheme/runtime/machine.h"

static const instruction *clause_taking(machine *vm, size_t count) {
    const gc_value callee = gc_root_get(vm->mutator, &vm->frame[CLOSURE_REGISTER]);
    for (const instruction *entry = to_address(gc_load(vm->mutator, callee, 0)); entry;
         entry = entry->procedure->next_clause)
        if (entry->a == NO_EXACT_COUNT ? count >= entry->c : count == entry->c) return entry;
    fail_arity(vm, callee, count);
}

const instruction *clause_for_arguments(machine *vm, size_t count) {
    const instruction *entry = clause_taking(vm, count);
    if (entry->a != NO_EXACT_COUNT) return entry;
    gc_root *arguments = vm->frame + FIRST_ARGUMENT, *rest = &vm->own[ROOT_LIST];
    gc_root_set(vm->mutator, rest, EMPTY_LIST);
    while (count > entry->c) push_onto(vm, &arguments[--count], rest);
    gc_root_set(vm->mutator, &arguments[count], gc_root_get(vm->mutator, rest));
    return entry;
}

/* Replaces a list with a copy. */
static void copy_list(machine *vm, gc_root *list) {
    gc_mutator *mutator = vm->mutator;
    gc_root *rest = &vm->own[ROOT_LIST], *last = &vm->own[ROOT_IRRITANT];
    gc_root_set(mutator, rest, gc_root_get(mutator, list));
    for (bool is_first = true; !is(gc_root_get(mutator, rest), EMPTY_LIST); is_first = false) {
        const gc_value pair = allocate(vm, gc_array(2), TAG_PAIR);
        gc_init(mutator, pair, 0, gc_load(mutator, gc_root_get(mutator, rest), 0));
        gc_init(mutator, pair, 1, EMPTY_LIST);
        if (is_first)
            gc_root_set(mutator, list, pair);
        else
            gc_store(mutator, gc_root_get(mutator, last), 1, pair);
        gc_root_set(mutator, last, pair);
        gc_root_set(mutator, rest, gc_load(mutator, gc_root_get(mutator, rest), 1));
    }
}

/* Only what the clause names goes into registers, so the list may have any length. */
const instruction *clause_for_list(machine *vm) {
    gc_root *arguments = vm->frame + FIRST_ARGUMENT;
    const instruction *entry = clause_taking(vm, expect_list(vm, ARGUMENT(0)));
    for (size_t i = 0; i < entry->c; i++) {
        gc_root_set(vm->mutator, &arguments[i + 1], gc_load(vm->mutator, ARGUMENT(i), 1));
        gc_root_set(vm->mutator, &arguments[i], gc_load(vm->mutator, ARGUMENT(i), 0));
    }
    if (entry->a == NO_EXACT_COUNT) copy_list(vm, &arguments[entry->c]);
    return entry;
}
