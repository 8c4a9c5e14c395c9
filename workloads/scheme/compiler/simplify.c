#include "workloads/scheme/compiler/passes.h"

#include "workloads/scheme/syntax/scopes.h"

/* Larger saves more calls, and makes more code. This admits a record's constructor and accessors. */
enum { MOST_INLINED_NODES = 24, MOST_INLINED_DEPTH = 4 };

typedef struct context {
    site caller; /* which takes the blame for a built-in that is inlined */
    unsigned depth;
} context;

static node *copy(node *old, context within);

static site site_of(const node *old, context within) {
    return old->where.file == NO_FILE && within.caller.file != NO_FILE ? within.caller : old->where;
}

static global *resolved(global *self) {
    return self->inherited && !self->definitions && !self->is_assigned ? self->inherited : self;
}

static bool is_built_in(const node *self, const char *text) {
    return self->kind == NODE_GLOBAL && resolved(self->global)->is_built_in &&
           name_is(resolved(self->global)->name, text);
}

static bool is_trivial(const node *self) {
    return self->kind == NODE_CONSTANT || (self->kind == NODE_LOCAL && !self->variable->is_assigned);
}

static bool is_integer(const node *self) {
    return self->kind == NODE_CONSTANT && datum_is_int(self->datum);
}

static node *reference_to(variable *used, site where) {
    used->uses++;
    return NEW(node, NODE_LOCAL, where, .variable = used);
}

static variable *renew(variable *old) {
    variable *fresh = NEW(variable, old->name, .is_assigned = old->is_assigned);
    old->replacement = NEW(node, NODE_LOCAL, .variable = fresh);
    return fresh;
}

static node *apply_primitive(const char *text, node *first, node *second, site where) {
    node *result = NEW(node, NODE_PRIMITIVE, where, .primitive = built_in_global(text)->primitive);
    return node_with(node_with(result, first), second);
}

/* Where `sought` is read, if nothing with an effect is evaluated before that. */
static node **first_read_of(node **place, const variable *sought) {
    for (;;) {
        node *self = *place;
        if (self->kind == NODE_LOCAL) return self->variable == sought ? place : NULL;
        /* A call fetches a named callee after its arguments. */
        const bool is_call =
            self->kind == NODE_CALL || (self->kind == NODE_PRIMITIVE && self->primitive->op == OP_APPLY);
        if (is_call || self->kind == NODE_PROCEDURES || self->kind == NODE_LOOPS || self->parts.count == 0)
            return NULL;
        place = self->parts.items;
        if (self->kind == NODE_PRIMITIVE)
            while (place < &self->parts.items[self->parts.count - 1] && is_trivial(*place) &&
                   !((*place)->kind == NODE_LOCAL && (*place)->variable == sought))
                place++;
    }
}

/* Binds old variables to new values, around a copy of `body`. */
static node *bind(const variable_list *variables, node *const *values, node *body, site where,
                  context within) {
    node *result = NEW(node, NODE_LET, where);
    for (size_t i = 0; i < variables->count; i++) {
        variable *old = variables->items[i];
        if (old->is_assigned || !is_trivial(values[i])) {
            node_bind(result, renew(old), values[i]);
            continue;
        }
        old->replacement = values[i];
        if (values[i]->kind == NODE_LOCAL) values[i]->variable->uses--;
    }
    body = copy(body, within);
    while (result->variables.count) {
        const variable *last = result->variables.items[result->variables.count - 1];
        node **read = last->uses == 1 && !last->is_assigned ? first_read_of(&body, last) : NULL;
        if (!read) return node_with(result, body);
        *read = node_last(result);
        result->variables.count--;
        result->parts.count--;
    }
    return body;
}

static node *copy_lambda(const node *old, context within) {
    node *result = NEW(node, NODE_LAMBDA, site_of(old, within));
    lambda **link = &result->lambda;
    for (lambda *clause = old->lambda; clause; clause = clause->next_clause) {
        lambda *fresh = NEW(lambda, old->lambda->name, .has_rest = clause->has_rest);
        for (size_t i = 0; i < clause->parameters.count; i++)
            APPEND(fresh->parameters, renew(clause->parameters.items[i]));
        clause->is_being_copied = true;
        fresh->body = copy(clause->body, within);
        clause->is_being_copied = false;
        *link = fresh;
        link = &fresh->next_clause;
    }
    return result;
}

/* Takes its nodes from `*room`. A lambda, or a mention of the procedure itself, does not fit. */
static bool fits(const node *self, const node *callee, int *room) {
    if (--*room < 0 || self->kind == NODE_LAMBDA) return false;
    if (self->kind == callee->kind && (self->kind == NODE_LOCAL ? self->variable == callee->variable
                                                                : self->global == resolved(callee->global)))
        return false;
    for (size_t i = 0; i < self->parts.count; i++)
        if (!fits(self->parts.items[i], callee, room)) return false;
    return true;
}

static lambda *clause_for(lambda *clause, size_t count) {
    while (clause &&
           (clause->has_rest ? count + 1 < clause->parameters.count : count != clause->parameters.count))
        clause = clause->next_clause;
    return clause && !clause->has_rest ? clause : NULL;
}

static lambda *inlinable_clause(const node *callee, size_t count, context within) {
    if (callee->kind == NODE_LAMBDA) return clause_for(callee->lambda, count);
    lambda *known =
        callee->kind == NODE_LOCAL && !callee->variable->is_assigned ? callee->variable->procedure : NULL;
    if (callee->kind == NODE_GLOBAL && global_is_constant(resolved(callee->global))) {
        const node *value = global_value(resolved(callee->global));
        if (value && value->kind == NODE_LAMBDA) known = value->lambda;
    }
    lambda *clause = clause_for(known, count);
    int room = MOST_INLINED_NODES;
    return clause && !clause->is_being_copied && within.depth < MOST_INLINED_DEPTH &&
                   fits(clause->body, callee, &room)
               ? clause
               : NULL;
}

/* (call-with-values (lambda () ...) (lambda (a b) ...)) needs no closure. */
static node *receive_values(const node *old, context within) {
    if (old->parts.count != 3 || !is_built_in(old->parts.items[0], "call-with-values")) return NULL;
    const node *producer = old->parts.items[1], *consumer = old->parts.items[2];
    if (producer->kind != NODE_LAMBDA || consumer->kind != NODE_LAMBDA || !clause_for(producer->lambda, 0))
        return NULL;
    const lambda *clause = consumer->lambda;
    if (clause->has_rest || clause->next_clause || clause->parameters.count == 1) return NULL;
    const site where = site_of(old, within);
    variable *results = NEW(variable, NULL);
    node *result = NEW(node, NODE_LET, where);
    node_bind(result, results,
              apply_primitive("%expect-values", copy(clause_for(producer->lambda, 0)->body, within),
                              node_immediate(gc_from_int((intptr_t)clause->parameters.count)), where));
    node_list fields = {0};
    for (size_t i = 0; i < clause->parameters.count; i++)
        APPEND(fields, apply_primitive("%field", reference_to(results, where),
                                       node_immediate(gc_from_int((intptr_t)i)), where));
    return node_with(result, bind(&clause->parameters, fields.items, clause->body, where, within));
}

/* Calls of built-ins that take any number of operands, as operations on two. */
static node *call_in_steps(const node *callee, node_list operands, site where) {
    enum { MOST_STEPS = 32 };
    static const char *const arithmetic[] = {"+", "-", "*", "/"};
    if (operands.count > MOST_STEPS) return NULL;
    if (operands.count == 1 && is_built_in(callee, "values")) return operands.items[0];
    const bool is_apply = operands.count > 2 && is_built_in(callee, "apply");
    if (is_apply || is_built_in(callee, "list")) {
        node *list = is_apply ? operands.items[--operands.count] : node_immediate(EMPTY_LIST);
        while (operands.count > is_apply)
            list = apply_primitive("cons", operands.items[--operands.count], list, where);
        return is_apply ? apply_primitive("apply", operands.items[0], list, where) : list;
    }
    for (size_t i = 0; operands.count > 2 && i < sizeof arithmetic / sizeof *arithmetic; i++) {
        if (!is_built_in(callee, arithmetic[i])) continue;
        node *total = operands.items[0];
        for (size_t j = 1; j < operands.count; j++)
            total = apply_primitive(arithmetic[i], total, operands.items[j], where);
        return total;
    }
    return NULL;
}

static node *call_primitive(const primitive *called, node_list operands, site where) {
    const bool commutes = called->op == OP_ADD || called->op == OP_SAME || called->op == OP_EQUIVALENT ||
                          called->op == OP_EQUAL;
    if (commutes && operands.items[0]->kind == NODE_CONSTANT && !is_integer(operands.items[1]))
        return apply_primitive(called->name, operands.items[1], operands.items[0], where);
    return NEW(node, NODE_PRIMITIVE, where, operands, .primitive = called);
}

static node *copy_call(const node *old, context within) {
    node *result = receive_values(old, within), *callee = old->parts.items[0];
    if (result) return result;
    const site where = site_of(old, within);
    node_list operands = {0};
    for (size_t i = 1; i < old->parts.count; i++) APPEND(operands, copy(old->parts.items[i], within));
    if ((result = call_in_steps(callee, operands, where))) return result;
    const primitive *called = callee->kind == NODE_GLOBAL ? resolved(callee->global)->primitive : NULL;
    if (called && (called->arity == ANY_ARITY || (size_t)called->arity == operands.count))
        return call_primitive(called, operands, where);
    lambda *clause = inlinable_clause(callee, operands.count, within);
    if (clause) {
        clause->is_being_copied = true;
        result = bind(&clause->parameters, operands.items, clause->body, where,
                      (context){where, within.depth + (callee->kind != NODE_LAMBDA)});
        clause->is_being_copied = false;
        return result;
    }
    result = node_with(NEW(node, NODE_CALL, where), copy(callee, within));
    for (size_t i = 0; i < operands.count; i++) node_with(result, operands.items[i]);
    return result;
}

/* Counts the calls in tail position whose callee is a candidate for a loop. */
static void count_tail_calls(const node *self) {
    refuse_if_deep(self->where);
    if (self->kind == NODE_CALL && self->parts.items[0]->kind == NODE_LOCAL) {
        variable *callee = self->parts.items[0]->variable;
        callee->tail_calls += callee->loop && callee->loop->parameters.count == self->parts.count - 1;
    }
    if (self->kind == NODE_IF) count_tail_calls(self->parts.items[1]);
    for (size_t i = 0; self->kind == NODE_LOOPS && i < self->variables.count; i++)
        count_tail_calls(self->parts.items[i]->lambda->body);
    if (self->kind == NODE_IF || self->kind == NODE_OR || self->kind == NODE_SEQUENCE ||
        self->kind >= NODE_LET)
        count_tail_calls(node_last(self));
}

static void find_loops(node *group) {
    const variable_list *variables = &group->variables;
    for (size_t i = 0; i < variables->count; i++) {
        lambda *candidate = group->parts.items[i]->lambda;
        variables->items[i]->loop = candidate->has_rest || candidate->next_clause ? NULL : candidate;
    }
    group->kind = NODE_LOOPS;
    count_tail_calls(group);
    for (size_t i = 0; i < variables->count; i++)
        if (variables->items[i]->tail_calls != variables->items[i]->uses) group->kind = NODE_PROCEDURES;
    for (size_t i = 0; group->kind == NODE_PROCEDURES && i < variables->count; i++)
        variables->items[i]->loop = NULL;
}

/* One that is assigned gets a box around the others, and one that was inlined everywhere is dropped. */
static node *copy_procedures(const node *old, context within) {
    node *boxes = NEW(node, NODE_LET, old->where), *group = NEW(node, NODE_PROCEDURES, old->where);
    node *body = NEW(node, NODE_SEQUENCE, old->where);
    variable_list variables = {0};
    node_list values = {0};
    for (size_t i = 0; i < old->variables.count; i++) {
        APPEND(variables, renew(old->variables.items[i]));
        old->variables.items[i]->procedure = old->parts.items[i]->lambda;
    }
    for (size_t i = 0; i < variables.count; i++) {
        APPEND(values, copy(old->parts.items[i], within));
        if (!variables.items[i]->is_assigned) continue;
        node_bind(boxes, variables.items[i], node_immediate(gc_null()));
        node_with(body, node_with(NEW(node, NODE_SET_LOCAL, old->where, .variable = variables.items[i]),
                                  values.items[i]));
    }
    node_with(body, copy(node_last(old), within));
    for (size_t i = 0; i < variables.count; i++) {
        if (variables.items[i]->is_assigned || !variables.items[i]->uses) continue;
        node_bind(group, variables.items[i], values.items[i]);
        values.items[i]->lambda->self = variables.items[i];
    }
    find_loops(node_with(group, body));
    return node_with(boxes, group);
}

static node *copy_let(const node *old, context within) {
    node_list values = {0};
    for (size_t i = 0; i < old->variables.count; i++) APPEND(values, copy(old->parts.items[i], within));
    return bind(&old->variables, values.items, node_last(old), site_of(old, within), within);
}

static node *copy(node *old, context within) {
    const site where = site_of(old, within);
    refuse_if_deep(where);
    switch (old->kind) {
    case NODE_CONSTANT:
        return old;
    case NODE_LOCAL: {
        node *replacement = old->variable->replacement;
        return replacement->kind == NODE_LOCAL ? reference_to(replacement->variable, where) : replacement;
    }
    case NODE_GLOBAL:
        return NEW(node, NODE_GLOBAL, where, .global = resolved(old->global));
    case NODE_LAMBDA:
        return copy_lambda(old, within);
    case NODE_CALL:
        return copy_call(old, within);
    case NODE_LET:
        return copy_let(old, within);
    case NODE_PROCEDURES:
        return copy_procedures(old, within);
    default:
        break;
    }
    if (old->parts.count == 1 && (old->kind == NODE_SEQUENCE || old->kind == NODE_OR))
        return copy(node_last(old), within);
    node *result = NEW(node, old->kind, where);
    for (size_t i = 0; i < old->parts.count; i++) node_with(result, copy(old->parts.items[i], within));
    if (old->kind == NODE_SET_LOCAL) result->variable = old->variable->replacement->variable;
    if (old->kind == NODE_SET_GLOBAL) {
        result->global = old->global;
        if (node_last(result)->kind == NODE_LAMBDA && !old->global->is_built_in &&
            global_is_constant(old->global))
            node_last(result)->lambda->self = old->global;
    }
    return result;
}

node *simplify(node *tree) {
    return copy(tree, (context){0});
}
