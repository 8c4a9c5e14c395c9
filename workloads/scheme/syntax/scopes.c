#include "workloads/scheme/syntax/scopes.h"

#include <string.h>

enum { FIRST_CAPACITY = 2048 };

typedef struct entry {
    const scope *scope;
    const name *name;
    binding *meaning;
} entry;

scope *built_ins;

/* One open-addressed table serves all scopes. */
static entry *entries;
static size_t entry_count, capacity;

static entry *entry_for(const scope *self, const name *identifier) {
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15);
    for (uint64_t i = ((uintptr_t)self * odd + (uintptr_t)identifier) * odd >> 32;; i++) {
        entry *each = &entries[i & (capacity - 1)];
        if (!each->scope || (each->scope == self && each->name == identifier)) return each;
    }
}

void scopes_start(void) {
    entry_count = 0;
    capacity = FIRST_CAPACITY;
    entries = NEW_ARRAY(entry, capacity);
    built_ins = scope_new(NULL);
}

scope *scope_new(scope *outer) {
    scope *self = NEW(scope, outer);
    self->top = outer ? outer->top : self;
    return self;
}

void scope_bind(scope *self, name *identifier, binding *meaning) {
    if (2 * entry_count > capacity) {
        const entry *old = entries;
        entries = NEW_ARRAY(entry, 2 * capacity);
        capacity *= 2;
        for (size_t i = 0; i < capacity / 2; i++)
            if (old[i].scope) *entry_for(old[i].scope, old[i].name) = old[i];
    }
    entry *place = entry_for(self, identifier);
    entry_count += !place->scope;
    *place = (entry){self, identifier, meaning};
    identifier->was_bound_locally |= self->outer != NULL;
}

binding *scope_find(const scope *self, const name *identifier) {
    return entry_for(self, identifier)->meaning;
}

binding *visible_built_in(const name *identifier) {
    return identifier->text[0] == '%' ? NULL : scope_find(built_ins, identifier);
}

static binding *built_in_from(const scope *top, const name *identifier) {
    for (size_t i = 0; i < top->prefixes.count; i++) {
        const name *prefix = top->prefixes.items[i];
        if (prefix->length > identifier->length ||
            memcmp(prefix->text, identifier->text, prefix->length) != 0)
            continue;
        binding *found = visible_built_in(name_of(identifier->text + prefix->length));
        if (found) return found;
    }
    return visible_built_in(identifier);
}

binding *scope_look_up(scope *self, name *identifier) {
    for (;; self = identifier->scope, identifier = identifier->original) {
        binding *found;
        if (!identifier->was_bound_locally) self = self->top;
        for (; self->outer; self = self->outer)
            if ((found = scope_find(self, identifier))) return found;
        if ((found = scope_find(self, identifier))) return found;
        if (!identifier->original) break;
    }
    binding *built_in = built_in_from(self, identifier);
    if (built_in && !built_in->global) return built_in;
    scope_global(self, identifier);
    return scope_find(self, identifier);
}

variable *scope_add_variable(scope *self, const datum *identifier) {
    if (!datum_is_name(identifier)) refuse(identifier->where, "expected the name of a variable");
    if (scope_find(self, identifier->name))
        refuse(identifier->where, "%s is bound twice", identifier->name->text);
    variable *added = NEW(variable, identifier->name);
    scope_bind(self, identifier->name, NEW(binding, .variable = added));
    return added;
}

global *scope_global(scope *top, name *identifier) {
    const binding *found = scope_find(top, identifier);
    if (found && found->global && found->global->owner == top) return found->global;
    if (!found) found = built_in_from(top, identifier);
    global *added = NEW(global, identifier, top, .is_built_in = top == built_ins);
    if (found && found->global && found->global->is_built_in) added->inherited = found->global;
    scope_bind(top, identifier, NEW(binding, .global = added));
    return added;
}

global *built_in_global(const char *text) {
    return scope_global(built_ins, name_of(text));
}

bool same_meaning(scope *a_scope, name *a, scope *b_scope, name *b) {
    const binding *first = scope_look_up(a_scope, a), *second = scope_look_up(b_scope, b);
    return first == second || (first->global && second->global && a->number == b->number);
}
