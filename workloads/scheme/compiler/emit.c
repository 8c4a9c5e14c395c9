/* The code of variables, primitives and control flow, and of a whole procedure. */
#include "workloads/scheme/compiler/emitter.h"

unsigned emit_into_new_register(emitter *self, node *tree) {
    emit(self, tree, into(self->next));
    return take_register(self);
}

unsigned operand(emitter *self, node *tree) {
    const bool is_in_place =
        tree->kind == NODE_LOCAL && !tree->variable->is_assigned && register_of(self, tree->variable);
    return is_in_place ? register_of(self, tree->variable) : emit_into_new_register(self, tree);
}

static void emit_local(emitter *self, const variable *read, target to) {
    const unsigned place = register_for(self, to), found = fetch(self, read, place);
    if (read->is_assigned) ADD(self, OP_UNBOX, place, found, 0, .slot = read->name->number);
    deliver(self, read->is_assigned ? place : found, to);
}

static void box_assigned(emitter *self, const variable_list *variables) {
    for (size_t i = 0; i < variables->count; i++) {
        const variable *each = variables->items[i];
        if (each->is_assigned) ADD(self, OP_BOX, each->home, each->home, self->next);
    }
}

static bool is_short_immediate(const node *tree, const primitive *used) {
    if (!used->op_immediate || tree->kind != NODE_CONSTANT || tree->datum->kind != DATUM_IMMEDIATE)
        return false;
    const intptr_t bits = (intptr_t)tree->datum->value.bits;
    return bits == (int32_t)bits && (datum_is_int(tree->datum) || used->op_immediate == OP_SAME_IMMEDIATE);
}

static instruction emit_operands(emitter *self, const node *tree) {
    const primitive *used = tree->primitive;
    node *const *parts = tree->parts.items;
    size_t count = tree->parts.count;
    instruction made = {(uint16_t)(used->function ? OP_PRIMITIVE : used->op),
                        .immediate = (int32_t)used->tag};
    if (opcode_uses[made.op] & READS_ROW) {
        made.b = (uint16_t)self->next;
        made.c = (uint16_t)count;
        for (size_t i = 0; i < count; i++) emit_into_new_register(self, parts[i]);
        if (used->function) made.primitive = used;
        return made;
    }
    if (made.op == OP_VECTOR_SET) {
        made.a = (uint16_t)operand(self, *parts++);
        count--;
    }
    if (count > 0) made.b = (uint16_t)operand(self, parts[0]);
    if (made.op == OP_FIELD || made.op == OP_SET_FIELD) {
        made.slot = (uint32_t)gc_to_int(parts[1]->datum->value);
        if (count > 2) made.c = (uint16_t)operand(self, parts[2]);
    } else if (count > 1 && is_short_immediate(parts[1], used)) {
        made.op = (uint16_t)used->op_immediate;
        made.immediate = (int32_t)parts[1]->datum->value.bits;
    } else if (count > 1) {
        made.c = (uint16_t)operand(self, parts[1]);
    }
    return made;
}

static void emit_primitive(emitter *self, const node *tree, target to) {
    const unsigned place = register_for(self, to);
    instruction made = emit_operands(self, tree);
    if (opcode_uses[made.op] & JUMPS) {
        branch(self, made, to);
    } else if (opcode_uses[made.op] & WRITES_A) {
        made.a = (uint16_t)place;
        if (made.op == OP_CONS && (place == made.b || place == made.c)) made.op = OP_CONS_VIA;
        if (made.op == OP_CONS_VIA || made.op == OP_CONTINUATION) made.immediate = (int32_t)self->next;
        add_instruction(self, made);
        deliver(self, place, to);
    } else {
        add_instruction(self, made);
        deliver_immediate(self, UNSPECIFIED, to);
    }
}

static void emit_if(emitter *self, const node *tree, target to) {
    const target test = {TO_LABELS, 0, new_label(self), new_label(self)};
    const size_t done = new_label(self);
    emit(self, tree->parts.items[0], test);
    place_label(self, test.if_true);
    emit(self, tree->parts.items[1], to);
    jump_to(self, done);
    place_label(self, test.if_false);
    emit(self, tree->parts.items[2], to);
    place_label(self, done);
}

static bool is_test(const node *tree) {
    return tree->kind == NODE_PRIMITIVE && !tree->primitive->function &&
           opcode_uses[tree->primitive->op] & JUMPS;
}

static void emit_or(emitter *self, const node *tree, target to) {
    const size_t done = new_label(self);
    const unsigned next = self->next;
    for (size_t i = 0; i + 1 < tree->parts.count; i++, self->next = next) {
        node *each = tree->parts.items[i];
        const target test = {TO_LABELS, 0, to.kind == TO_LABELS ? to.if_true : new_label(self),
                             new_label(self)};
        const unsigned found =
            to.kind == TO_LABELS || to.kind == TO_NOWHERE || is_test(each) ? 0 : operand(self, each);
        if (found)
            deliver(self, found, test);
        else
            emit(self, each, test);
        if (to.kind != TO_LABELS) {
            place_label(self, test.if_true);
            if (found)
                deliver(self, found, to);
            else
                deliver_immediate(self, TRUE, to);
            jump_to(self, done);
        }
        place_label(self, test.if_false);
    }
    emit(self, node_last(tree), to);
    place_label(self, done);
}

static void take_homes(emitter *self, const variable_list *variables) {
    for (size_t i = 0; i < variables->count; i++) variables->items[i]->home = take_register(self);
}

static void emit_loops(emitter *self, const node *group, target to) {
    const size_t done = new_label(self);
    for (size_t i = 0; i < group->variables.count; i++) {
        lambda *loop = group->parts.items[i]->lambda;
        loop->label = new_label(self);
        take_homes(self, &loop->parameters);
    }
    emit(self, node_last(group), to);
    for (size_t i = 0; i < group->variables.count; i++) {
        const lambda *loop = group->parts.items[i]->lambda;
        jump_to(self, done);
        place_label(self, loop->label);
        box_assigned(self, &loop->parameters);
        emit(self, loop->body, to);
    }
    place_label(self, done);
}

/* Benchmarks define constants that are too large for us, and never use them. */
static bool defines_left_out_number(const node *tree) {
    const node *value = node_last(tree);
    return tree->kind == NODE_SET_GLOBAL && tree->global->definitions == 1 && !tree->global->is_assigned &&
           !tree->global->inherited && value->kind == NODE_CONSTANT && value->datum->kind == DATUM_NUMBER &&
           value->datum->number->kind > NUMBER_FLOAT;
}

static void emit_assignment(emitter *self, const node *tree, target to) {
    if (defines_left_out_number(tree)) {
        const uint32_t slot = global_slot(tree->global);
        compiled.statics.items[slot].constant = node_last(tree)->datum;
        deliver_immediate(self, UNSPECIFIED, to);
        return;
    }
    const unsigned value = operand(self, node_last(tree));
    if (tree->kind == NODE_SET_LOCAL) {
        ADD(self, OP_SET_FIELD, 0, fetch(self, tree->variable, self->next), value);
    } else {
        /* Reading one that is never defined reports it. */
        if (!tree->global->definitions && !tree->global->is_built_in)
            deliver_static(self, global_slot(tree->global), into(self->next));
        ADD(self, OP_SET_STATIC, 0, value, 0, .slot = global_slot(tree->global));
    }
    deliver_immediate(self, UNSPECIFIED, to);
}

static void emit_constant(emitter *self, datum *constant, target to) {
    if (constant->kind == DATUM_IMMEDIATE || constant->kind == DATUM_NAME) {
        deliver_immediate(self, constant->kind == DATUM_NAME ? name_symbol(constant->name) : constant->value,
                          to);
        return;
    }
    if (!constant->slot) constant->slot = add_static((static_slot){.constant = constant}, self->where);
    deliver_static(self, constant->slot, to);
}

void emit(emitter *self, node *tree, target to) {
    const unsigned next = self->next;
    const site outer = self->where;
    if (tree->where.file != NO_FILE) lasting.blamed = self->where = tree->where;
    refuse_if_deep(self->where);
    if (is_test(tree) && to.kind != TO_LABELS)
        tree = node_if(tree, node_immediate(TRUE), node_immediate(FALSE));
    switch (tree->kind) {
    case NODE_CONSTANT:
        emit_constant(self, tree->datum, to);
        break;
    case NODE_LOCAL:
        emit_local(self, tree->variable, to);
        break;
    case NODE_GLOBAL:
        deliver_static(self, global_slot(tree->global), to);
        break;
    case NODE_LAMBDA:
        emit_lambda(self, tree->lambda, to);
        break;
    case NODE_SET_LOCAL:
    case NODE_SET_GLOBAL:
        emit_assignment(self, tree, to);
        break;
    case NODE_IF:
        emit_if(self, tree, to);
        break;
    case NODE_OR:
        emit_or(self, tree, to);
        break;
    case NODE_LOOPS:
        emit_loops(self, tree, to);
        break;
    case NODE_CALL:
    case NODE_PRIMITIVE:
        if (tree->kind == NODE_CALL || tree->primitive->op == OP_APPLY)
            emit_call(self, tree, to);
        else
            emit_primitive(self, tree, to);
        break;
    case NODE_SEQUENCE:
        for (size_t i = 0; i < tree->parts.count; i++)
            emit(self, tree->parts.items[i], i + 1 < tree->parts.count ? (target){TO_NOWHERE} : to);
        break;
    case NODE_LET:
        for (size_t i = 0; i < tree->variables.count; i++)
            tree->variables.items[i]->home = emit_into_new_register(self, tree->parts.items[i]);
        box_assigned(self, &tree->variables);
        emit(self, node_last(tree), to);
        break;
    case NODE_PROCEDURES:
        make_procedures(self, tree);
        emit(self, node_last(tree), to);
        break;
    }
    self->next = next;
    self->where = outer;
}

const instruction *emit_procedure(lambda *first, site where) {
    const instruction *entry = NULL, **link = &entry;
    for (const lambda *clause = first; clause; clause = clause->next_clause) {
        emitter self = {.procedure = first, .next = CLOSURE_REGISTER, .where = where};
        procedure *described = NEW(procedure, first->name);
        const size_t required = clause->parameters.count - clause->has_rest;
        take_register(&self);
        take_homes(&self, &clause->parameters);
        ADD(&self, OP_ENTER, clause->has_rest ? NO_EXACT_COUNT : required, self.next, required,
            .procedure = described);
        place_label(&self, self.start = new_label(&self));
        box_assigned(&self, &clause->parameters);
        emit(&self, clause->body, (target){TO_CALLER});
        finish_draft(&self.out);
        described->sites = self.out.sites.items;
        *link = self.out.code.items;
        link = &described->next_clause;
    }
    return entry;
}
