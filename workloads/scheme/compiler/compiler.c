#include "workloads/scheme/compiler/passes.h"

#include "workloads/scheme/syntax/expander.h"
#include "workloads/scheme/syntax/reader.h"

#include <string.h>

compiled_code compiled;

static scope *program;
static LIST_OF(global *) waiting; /* built-ins that have a slot, and no code yet */

void compiler_start(const primitive *const *tables) {
    compiled = (compiled_code){0};
    memset(&waiting, 0, sizeof waiting);
    expander_start();
    program = scope_new(NULL);
    add_static((static_slot){0}, NOWHERE);
    for (const primitive *table = inline_primitives; table; table = *tables++)
        for (const primitive *each = table; each->name; each++) built_in_global(each->name)->primitive = each;
    const size_t length = strlen(built_in_library);
    FILE *text = fmemopen((void *)(uintptr_t)built_in_library, length, "r");
    if (!text) refuse(NOWHERE, "out of memory");
    declare_built_ins(read_all(&(stream){.file = text, .line = 1}, NO_FILE));
    fclose(text);
}

uint32_t add_static(static_slot contents, site where) {
    if (compiled.statics.count == MOST_STATICS)
        refuse(where, "the program has over %d globals and constants", MOST_STATICS);
    APPEND(compiled.statics, contents);
    return (uint32_t)compiled.statics.count - 1;
}

const name *global_name(const global *self) {
    return self->name;
}

bool global_is_constant(const global *self) {
    if (self->is_built_in) return true;
    const bool may_be_redefined =
        scope_find(program, name_of("eval")) || scope_find(program, name_of("load"));
    return self->definitions == 1 && !self->is_assigned && !self->inherited && !may_be_redefined;
}

/* A primitive as a value is a procedure that calls it. */
static datum *wrapper_of(const primitive *wrapped) {
    datum *empty = datum_immediate(EMPTY_LIST), *formals = empty;
    for (int i = 0; i < wrapped->arity; i++)
        formals = datum_pair(built_in_name("operand", NOWHERE), formals, NOWHERE);
    datum *call = datum_pair(built_in_name(wrapped->name, NOWHERE), formals, NOWHERE);
    return datum_pair(built_in_name("lambda", NOWHERE),
                      datum_pair(formals, datum_pair(call, empty, NOWHERE), NOWHERE), NOWHERE);
}

node *global_value(global *self) {
    if (!self->value && (self->source || self->primitive))
        self->value =
            expand_named(self->source ? self->source : wrapper_of(self->primitive), built_ins, self->name);
    return self->value;
}

uint32_t global_slot(global *self) {
    if (self->slot) return self->slot;
    self->slot = add_static((static_slot){.global = self}, lasting.blamed);
    if (self->is_built_in) APPEND(waiting, self);
    return self->slot;
}

static const instruction *compile_procedure(node *source, const global *holder) {
    lambda *simplified = simplify(source)->lambda;
    simplified->self = holder;
    find_free_variables(simplified);
    return emit_procedure(simplified, source->where);
}

/* Each is a procedure or a constant, so none has to be run to be made. */
static void compile_waiting(void) {
    while (waiting.count) {
        global *next = waiting.items[--waiting.count];
        node *value = global_value(next);
        if (!value) continue;
        if (value->kind == NODE_CONSTANT) {
            compiled.statics.items[next->slot].constant = value->datum;
            continue;
        }
        const instruction *entry = compile_procedure(value, next);
        compiled.statics.items[next->slot].entry = entry;
    }
    waiting.items = NULL;
}

uint32_t compile_program(datum *forms) {
    lambda *whole = NEW(lambda, .body = expand_top_level(forms, program));
    /* A file's last form is no tail call, so that any error has a line to blame. */
    if (forms->where.file != NO_FILE) node_with(whole->body, node_immediate(UNSPECIFIED));
    const instruction *entry = compile_procedure(NEW(node, NODE_LAMBDA, forms->where, .lambda = whole), NULL);
    compile_waiting();
    return add_static((static_slot){.entry = entry}, forms->where);
}

static uint32_t compile_global(global *built_in) {
    const uint32_t slot = global_slot(built_in);
    compile_waiting();
    return slot;
}

uint32_t compile_built_in(const char *text) {
    return compile_global(built_in_global(text));
}

uint32_t compile_inherited(const global *heir) {
    return heir->inherited ? compile_global(heir->inherited) : 0;
}
