/* The code that makes procedures: a flat closure, or a static where nothing is captured. */
#include "workloads/scheme/compiler/emitter.h"

/* Leaves among its free variables only those that its closure must hold. */
static void keep_captured(lambda *made) {
    variable_list *list = &made->free;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!list->items[i]->slot && list->items[i] != made->self) list->items[kept++] = list->items[i];
    list->count = kept;
    if (kept > MOST_REGISTERS)
        refuse(lasting.blamed, "a procedure has over %d free variables", MOST_REGISTERS);
}

/* A variable that has no register yet is captured as the closure itself, and must be set later. */
static void make_closure(emitter *self, lambda *made, unsigned place) {
    ADD(self, OP_CLOSURE, place, made->free.count, 0, .entry = emit_procedure(made, self->where));
    for (size_t i = 0; i < made->free.count; i++) {
        const variable *each = made->free.items[i];
        if (register_of(self, each))
            ADD(self, OP_CAPTURE, 0, register_of(self, each), 0);
        else if (each->owner == self->procedure)
            ADD(self, OP_CAPTURE, 0, place, 0);
        else
            ADD(self, OP_CAPTURE_FREE, 0, closure_slot_of(self->procedure, each), 0);
    }
}

void emit_lambda(emitter *self, lambda *made, target to) {
    keep_captured(made);
    if (made->free.count == 0 && !made->self) {
        deliver_static(
            self, add_static((static_slot){.entry = emit_procedure(made, self->where)}, self->where), to);
        return;
    }
    make_closure(self, made, self->next);
    deliver(self, self->next, to);
}

/* Those that capture nothing but each other are made once, as statics. */
static void choose_statics(const node *group) {
    const variable_list *variables = &group->variables;
    for (size_t i = 0; i < variables->count; i++) variables->items[i]->slot = UINT32_MAX;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = 0; i < variables->count; i++) {
            const variable_list *needed = &group->parts.items[i]->lambda->free;
            for (size_t j = 0; j < needed->count && variables->items[i]->slot; j++) {
                if (needed->items[j]->slot) continue;
                variables->items[i]->slot = 0;
                has_changed = true;
            }
        }
    }
    for (size_t i = 0; i < variables->count; i++)
        if (variables->items[i]->slot) variables->items[i]->slot = add_static((static_slot){0}, group->where);
}

void make_procedures(emitter *self, const node *group) {
    choose_statics(group);
    for (size_t i = 0; i < group->variables.count; i++) {
        variable *each = group->variables.items[i];
        lambda *made = group->parts.items[i]->lambda;
        self->where = group->parts.items[i]->where;
        keep_captured(made);
        if (each->slot) {
            const instruction *entry = emit_procedure(made, self->where);
            compiled.statics.items[each->slot].entry = entry;
        } else {
            make_closure(self, made, self->next);
            each->home = take_register(self);
        }
    }
    for (size_t i = 0; i < group->variables.count; i++) {
        const unsigned home = group->variables.items[i]->home;
        const variable_list *captured = &group->parts.items[i]->lambda->free;
        for (size_t j = 0; j < captured->count; j++)
            if (register_of(self, captured->items[j]) > home)
                ADD(self, OP_SET_FIELD, 0, home, captured->items[j]->home, .slot = (uint32_t)j + 1);
    }
}
