/* The code of calls. A tail call and a jump to a loop put their arguments where the old ones are. */
#include "workloads/scheme/compiler/emitter.h"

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

void emit_call(emitter *self, const node *call, target to) {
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
