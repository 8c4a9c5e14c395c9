/* The clauses of a procedure share a closure, so the first owns the variables of all. A loop owns none. */
#include "workloads/scheme/compiler/passes.h"

static void own(const variable_list *variables, lambda *owner) {
    for (size_t i = 0; i < variables->count; i++) variables->items[i]->owner = owner;
}

static void use(variable *used, lambda *user) {
    for (; user != used->owner; user = user->outer) {
        for (size_t i = 0; i < user->free.count; i++)
            if (user->free.items[i] == used) return;
        APPEND(user->free, used);
    }
}

static void walk(const node *self, lambda *within);

static void walk_clauses(const lambda *first, lambda *owner) {
    for (const lambda *clause = first; clause; clause = clause->next_clause) {
        own(&clause->parameters, owner);
        walk(clause->body, owner);
    }
}

static void walk(const node *self, lambda *within) {
    refuse_if_deep(self->where);
    if (self->kind == NODE_LOCAL || self->kind == NODE_SET_LOCAL) use(self->variable, within);
    if (self->kind >= NODE_LET) own(&self->variables, within);
    if (self->kind == NODE_LAMBDA) {
        self->lambda->outer = within;
        walk_clauses(self->lambda, self->lambda);
    }
    for (size_t i = 0; i < self->parts.count; i++) {
        if (self->kind == NODE_LOOPS && i < self->variables.count)
            walk_clauses(self->parts.items[i]->lambda, within);
        else
            walk(self->parts.items[i], within);
    }
}

void find_free_variables(lambda *first) {
    walk_clauses(first, first);
}
