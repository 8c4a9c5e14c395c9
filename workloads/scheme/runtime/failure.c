/* Starts the program, and turns a failure in C into an error that it can catch. */
#include "workloads/scheme/runtime/machine.h"

#include "workloads/scheme/compiler/passes.h"
#include "workloads/scheme/syntax/reader.h"

#include <stdlib.h>
#include <string.h>

/* For all code and symbols, which are never freed. */
#define PROGRAM_BYTES ((size_t)1 << 30)

static const instruction *entry_of(const instruction *pc) {
    while (pc->op != OP_ENTER) pc--;
    return pc;
}

static site site_of(const instruction *pc) {
    const instruction *entry = entry_of(pc);
    return entry->procedure->sites[pc - entry];
}

static bool is_in_program(const instruction *pc) {
    return site_of(pc).file != NO_FILE;
}

static const instruction *blamed_instruction(machine *vm) {
    return !vm->pc || is_in_program(vm->pc) ? vm->pc : stack_find_call(vm, is_in_program);
}

site current_site(machine *vm) {
    const instruction *blamed = blamed_instruction(vm);
    return blamed ? site_of(blamed) : NOWHERE;
}

static const char *primitive_name(const instruction *pc) {
    if (pc->op == OP_PRIMITIVE) return pc->primitive->name;
    const opcode op = pc->op == OP_TAIL_APPLY ? OP_APPLY
                      : pc->op < OP_SAME      ? pc->op
                                              : pc->op - (pc->op - OP_SAME) % 2;
    for (const primitive *each = inline_primitives; each->name; each++)
        if (each->op == op || each->op_immediate == op) return each->name;
    return NULL;
}

/* The built-in that the program called, or else the primitive that failed in it; or null. */
static const char *culprit(machine *vm) {
    const instruction *blamed = blamed_instruction(vm);
    const global *called =
        blamed && blamed->op == OP_CALL_STATIC ? compiled.statics.items[blamed->slot].global : NULL;
    const char *text = called && called->is_built_in ? called->name->text : NULL;
    if (!text || text[0] == '%' || strcmp(text, "eval") == 0) text = primitive_name(vm->pc);
    return text && text[0] != '%' ? text : NULL;
}

void fail(machine *vm, const char *message, gc_value irritant) {
    gc_root_set(vm->mutator, &vm->own[ROOT_IRRITANT], irritant);
    vm->has_irritant = !gc_is_null(irritant);
    refuse(NOWHERE, "%s%s", message, vm->has_irritant ? ":" : "");
}

void fail_in_built_in(machine *vm, const char *message, gc_value irritant) {
    const char *who = culprit(vm);
    char text[MESSAGE_BYTES];
    snprintf(text, sizeof text, "%s%s%s", who ? who : "", who ? ": " : "", message);
    fail(vm, text, irritant);
}

void fail_expecting(machine *vm, const char *expected, gc_value found) {
    char text[MESSAGE_BYTES];
    snprintf(text, sizeof text, "expected %s, but got", expected);
    fail_in_built_in(vm, text, found);
}

void fail_arity(machine *vm, gc_value callee, size_t count) {
    const name *called = to_address(gc_load(vm->mutator, callee, 0))->procedure->name;
    refuse(NOWHERE, "%s cannot be called with %zu argument%s", called ? called->text : "this procedure",
           count, count == 1 ? "" : "s");
}

static _Noreturn void stop(site where, const char *message, int status) {
    fflush(stdout);
    if (where.file == NO_FILE)
        fprintf(stderr, "scheme: %s\n", message);
    else
        fprintf(stderr, "%s:%u: %s\n", name_numbered(where.file)->text, where.line, message);
    exit(status);
}

void out_of_memory(machine *vm) {
    stop(current_site(vm), "out of memory", EXIT_OUT_OF_MEMORY);
}

/* The frame is never returned to, so its registers may be overwritten. */
static _Noreturn void call_built_in(machine *vm, const char *text, uint16_t count) {
    const uint32_t slot = compile_built_in(text);
    statics_extend(vm);
    gc_root_set(vm->mutator, &vm->frame[CLOSURE_REGISTER], static_value(vm, slot));
    interpret(vm, count);
}

static _Noreturn void raise_refusal(machine *vm) {
    gc_root *arguments = vm->frame + FIRST_ARGUMENT;
    const bool is_from_reader = vm->is_reading, has_irritant = vm->has_irritant;
    const site where = last_refusal.where.file != NO_FILE ? last_refusal.where : current_site(vm);
    if (lasting.allowance < PROGRAM_BYTES / 64) stop(where, last_refusal.message, EXIT_FAILURE);
    if (strcmp(last_refusal.message, "out of memory") == 0) out_of_memory(vm);
    vm->is_reading = vm->has_irritant = false;
    gc_root_set(vm->mutator, &arguments[0], name_symbol(name_of(is_from_reader ? "read" : "error")));
    gc_root_set(vm->mutator, &arguments[1],
                string_from_utf8(vm, last_refusal.message, strlen(last_refusal.message)));
    gc_root_set(vm->mutator, &arguments[2], EMPTY_LIST);
    if (has_irritant) push_onto(vm, &vm->own[ROOT_IRRITANT], &arguments[2]);
    gc_root_set(vm->mutator, &arguments[3], site_to_value(where));
    call_built_in(vm, "%fail", 4);
}

void run_program(machine *vm, const char *path) {
    static const primitive *const tables[] = {arithmetic_primitives,
                                              equality_primitives,
                                              sequence_primitives,
                                              string_primitives,
                                              port_primitives,
                                              system_primitives,
                                              NULL};
    depth_start();
    if (setjmp(last_refusal.jump)) {
        if (!vm->pc) stop(last_refusal.where, last_refusal.message, EXIT_FAILURE);
        raise_refusal(vm);
    }
    lasting.allowance = PROGRAM_BYTES;
    compiler_start(tables);
    const uint32_t program = compile_program(read_file(path, false, NOWHERE));
    compile_built_in("%run");
    gc_globals_add(vm->mutator, &vm->own_set, vm->own, OWN_ROOTS);
    gc_range_add(vm->mutator, &vm->static_range, vm->statics, MOST_STATICS);
    stack_start(vm);
    statics_extend(vm);
    gc_mark_region_begins(vm->mutator);
    gc_root_set(vm->mutator, &vm->frame[FIRST_ARGUMENT], static_value(vm, program));
    call_built_in(vm, "%run", 1);
}
