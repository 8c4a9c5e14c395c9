/* Registers are taken and given back as on a stack. An expression writes its target register only as its last
 * step, so the target may be one that the expression reads. */
#include "workloads/scheme/compiler/passes.h"

#define UNPLACED SIZE_MAX

typedef struct emitter {
    draft out;
    lambda *procedure;
    unsigned next; /* the first free register */
    size_t start;  /* the label that a tail call of itself jumps to */
    site where;
} emitter;

typedef enum target_kind { TO_CALLER, TO_NOWHERE, TO_REGISTER, TO_LABELS } target_kind;

typedef struct target {
    target_kind kind;
    unsigned place;
    size_t if_true, if_false;
} target;

static void emit(emitter *self, node *tree, target to);

static void add(emitter *self, instruction added) {
    APPEND(self->out.code, added);
    APPEND(self->out.sites, self->where);
}

#define ADD(self, opcode, a, b, c, ...)                                                                      \
    add(self, (instruction){(uint16_t)(opcode), (uint16_t)(a), (uint16_t)(b), (uint16_t)(c), __VA_ARGS__})

static size_t new_label(emitter *self) {
    APPEND(self->out.labels, UNPLACED);
    return self->out.labels.count - 1;
}

static void place_label(emitter *self, size_t label) {
    self->out.labels.items[label] = self->out.code.count;
}

static void jump_to(emitter *self, size_t label) {
    ADD(self, OP_JUMP, 0, 0, 0, .jump = (int32_t)label);
}

static unsigned take_register(emitter *self) {
    if (self->next == MOST_REGISTERS)
        refuse(self->where, "a procedure has over %d variables and operands at once", MOST_REGISTERS);
    if (++self->next >= compiled.largest_frame) compiled.largest_frame = self->next + 1;
    return self->next - 1;
}

static target into(unsigned place) {
    return (target){TO_REGISTER, place};
}

static unsigned register_for(const emitter *self, target to) {
    return to.kind == TO_REGISTER ? to.place : self->next;
}

static void branch(emitter *self, instruction test, target to) {
    test.jump = (int32_t)to.if_true;
    add(self, test);
    jump_to(self, to.if_false);
}

static void deliver(emitter *self, unsigned from, target to) {
    if (to.kind == TO_CALLER)
        ADD(self, OP_RETURN, 0, from, 0);
    else if (to.kind == TO_REGISTER && to.place != from)
        ADD(self, OP_MOVE, to.place, from, 0);
    else if (to.kind == TO_LABELS)
        branch(self,
               (instruction){OP_NOT_SAME_IMMEDIATE, .b = (uint16_t)from, .immediate = (int32_t)FALSE.bits},
               to);
}

static void deliver_immediate(emitter *self, gc_value value, target to) {
    if (to.kind == TO_LABELS)
        jump_to(self, is(value, FALSE) ? to.if_false : to.if_true);
    else if (to.kind != TO_NOWHERE) {
        ADD(self, OP_IMMEDIATE, register_for(self, to), 0, 0, .value = value);
        deliver(self, register_for(self, to), to);
    }
}

static void deliver_static(emitter *self, uint32_t slot, target to) {
    ADD(self, OP_STATIC, register_for(self, to), 0, 0, .slot = slot);
    deliver(self, register_for(self, to), to);
}

static unsigned emit_into_new_register(emitter *self, node *tree) {
    emit(self, tree, into(self->next));
    return take_register(self);
}

/* 0 if it is in none. That of an assigned variable has its box. */
static unsigned register_of(const emitter *self, const variable *sought) {
    if (sought == self->procedure->self) return CLOSURE_REGISTER;
    return sought->owner == self->procedure && !sought->slot ? sought->home : 0;
}

static size_t closure_slot_of(const lambda *holder, const variable *sought) {
    size_t i = 0;
    while (holder->free.items[i] != sought) i++;
    return i + 1;
}

/* Returns the register that has the variable, or its box: `spare` if it had to be loaded. */
static unsigned fetch(emitter *self, const variable *sought, unsigned spare) {
    if (register_of(self, sought)) return register_of(self, sought);
    if (sought->slot)
        ADD(self, OP_STATIC, spare, 0, 0, .slot = sought->slot);
    else
        ADD(self, OP_FREE, spare, closure_slot_of(self->procedure, sought), 0);
    return spare;
}

static unsigned operand(emitter *self, node *tree) {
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

static void emit_lambda(emitter *self, lambda *made, target to) {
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

static void make_procedures(emitter *self, const node *group) {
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

static bool reads_variable(const emitter *self, const variable *read, unsigned place) {
    return !read->slot && (read->owner == self->procedure ? read->home : CLOSURE_REGISTER) == place;
}

static bool reads(const emitter *self, const node *tree, unsigned place) {
    refuse_if_deep(tree->where);
    if ((tree->kind == NODE_LOCAL || tree->kind == NODE_SET_LOCAL) &&
        reads_variable(self, tree->variable, place))
        return true;
    for (size_t i = 0; tree->kind == NODE_LAMBDA && i < tree->lambda->free.count; i++)
        if (reads_variable(self, tree->lambda->free.items[i], place)) return true;
    for (size_t i = 0; i < tree->parts.count; i++) {
        const bool is_loop = tree->kind == NODE_LOOPS && i < tree->variables.count;
        if (reads(self, is_loop ? tree->parts.items[i]->lambda->body : tree->parts.items[i], place))
            return true;
    }
    return false;
}

/* Gives registers from `first` their new values, each of which may read the old ones. The `callee`, if there
 * is one, ends up in the register that is returned. */
static unsigned assign_in_parallel(emitter *self, node *const *values, size_t count, unsigned first,
                                   node *callee) {
    enum { MOST_IN_PLACE = 64 };
    while (self->next < first + count) take_register(self);
    unsigned *held_in = NEW_ARRAY(unsigned, count), called = 0;
    if (callee && callee->kind != NODE_LOCAL) {
        called = emit_into_new_register(self, callee);
        callee = NULL;
    }
    for (size_t i = 0; i < count; i++) {
        const unsigned place = first + (unsigned)i;
        const node *value = values[i];
        if (value->kind == NODE_LOCAL && !value->variable->is_assigned &&
            register_of(self, value->variable) == place)
            continue;
        bool is_needed = count > MOST_IN_PLACE || (callee && reads(self, callee, place));
        for (size_t j = i + 1; j < count && !is_needed; j++) is_needed = reads(self, values[j], place);
        if (!is_needed)
            emit(self, values[i], into(place));
        else
            held_in[i] = emit_into_new_register(self, values[i]);
    }
    if (callee) called = operand(self, callee);
    if (called >= first && called < first + count) {
        deliver(self, called, into(CLOSURE_REGISTER));
        called = CLOSURE_REGISTER;
    }
    for (size_t i = 0; i < count; i++)
        if (held_in[i]) deliver(self, held_in[i], into(first + (unsigned)i));
    return called;
}

static void emit_jump(emitter *self, const node *call, const lambda *loop, size_t label) {
    const unsigned first = loop->parameters.count ? loop->parameters.items[0]->home : 0, in_use = self->next;
    assign_in_parallel(self, call->parts.items + 1, call->parts.count - 1, first, NULL);
    if (self->out.labels.items[label] == UNPLACED)
        jump_to(self, label);
    else
        ADD(self, OP_LOOP, in_use, 0, 0, .jump = (int32_t)label);
}

/* A program's tail call of a built-in keeps its frame, so that an error in there can name the line. These
 * may go on to call the program in tail position. */
static bool may_drop_frame(const node *call) {
    static const char *const calling_back[] = {"apply", "call-with-current-continuation", "call-with-values",
                                               "eval", "%guard"};
    const node *callee = call->parts.items[0];
    if (call->where.file == NO_FILE || callee->kind != NODE_GLOBAL || !callee->global->is_built_in)
        return true;
    for (size_t i = 0; i < sizeof calling_back / sizeof *calling_back; i++)
        if (name_is(callee->global->name, calling_back[i])) return true;
    const bool has_thunk = call->parts.count > 3;
    return has_thunk && name_is(callee->global->name, "hash-table-ref");
}

static uint32_t static_slot_of(const node *callee) {
    return callee->kind == NODE_GLOBAL  ? global_slot(callee->global)
           : callee->kind == NODE_LOCAL ? callee->variable->slot
                                        : 0;
}

/* Of a procedure, or of the primitive `apply`. */
static void emit_call(emitter *self, const node *call, target to) {
    node *callee = call->parts.items[0];
    const size_t count = call->parts.count - 1;
    const bool applies = call->kind == NODE_PRIMITIVE;
    const void *named = applies                       ? NULL
                        : callee->kind == NODE_LOCAL  ? (void *)callee->variable
                        : callee->kind == NODE_GLOBAL ? callee->global
                                                      : NULL;
    const lambda *own = self->procedure;
    if (named && callee->kind == NODE_LOCAL && callee->variable->loop) {
        emit_jump(self, call, callee->variable->loop, callee->variable->loop->label);
        return;
    }
    if (to.kind == TO_CALLER && named && named == own->self && !own->next_clause && !own->has_rest &&
        own->parameters.count == count) {
        emit_jump(self, call, own, self->start);
        return;
    }
    const uint32_t slot = named ? static_slot_of(callee) : 0;
    if (to.kind == TO_CALLER && may_drop_frame(call)) {
        const unsigned called =
            assign_in_parallel(self, call->parts.items + 1, count, FIRST_ARGUMENT, slot ? NULL : callee);
        ADD(self,
            applies ? OP_TAIL_APPLY
            : slot  ? OP_TAIL_CALL_STATIC
                    : OP_TAIL_CALL,
            0, count, called, .slot = slot);
        return;
    }
    const unsigned frame = take_register(self), called = slot ? 0 : operand(self, callee);
    if (self->next == frame + CLOSURE_REGISTER) take_register(self);
    for (size_t i = 1; i <= count; i++) emit_into_new_register(self, call->parts.items[i]);
    ADD(self, applies ? OP_APPLY : slot ? OP_CALL_STATIC : OP_CALL, frame, count, called, .slot = slot);
    deliver(self, frame, to);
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
        add(self, made);
        deliver(self, place, to);
    } else {
        add(self, made);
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

static void emit(emitter *self, node *tree, target to) {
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
