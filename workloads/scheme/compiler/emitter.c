/* Instructions, labels and registers, and the ways to bring a value to its target. */
#include "workloads/scheme/compiler/emitter.h"

void add_instruction(emitter *self, instruction added) {
    APPEND(self->out.code, added);
    APPEND(self->out.sites, self->where);
}

size_t new_label(emitter *self) {
    APPEND(self->out.labels, UNPLACED);
    return self->out.labels.count - 1;
}

void place_label(emitter *self, size_t label) {
    self->out.labels.items[label] = self->out.code.count;
}

void jump_to(emitter *self, size_t label) {
    ADD(self, OP_JUMP, 0, 0, 0, .jump = (int32_t)label);
}

unsigned take_register(emitter *self) {
    if (self->next == MOST_REGISTERS)
        refuse(self->where, "a procedure has over %d variables and operands at once", MOST_REGISTERS);
    if (++self->next >= compiled.largest_frame) compiled.largest_frame = self->next + 1;
    return self->next - 1;
}

target into(unsigned place) {
    return (target){TO_REGISTER, place};
}

unsigned register_for(const emitter *self, target to) {
    return to.kind == TO_REGISTER ? to.place : self->next;
}

void branch(emitter *self, instruction test, target to) {
    test.jump = (int32_t)to.if_true;
    add_instruction(self, test);
    jump_to(self, to.if_false);
}

void deliver(emitter *self, unsigned from, target to) {
    if (to.kind == TO_CALLER)
        ADD(self, OP_RETURN, 0, from, 0);
    else if (to.kind == TO_REGISTER && to.place != from)
        ADD(self, OP_MOVE, to.place, from, 0);
    else if (to.kind == TO_LABELS)
        branch(self,
               (instruction){OP_NOT_SAME_IMMEDIATE, .b = (uint16_t)from, .immediate = (int32_t)FALSE.bits},
               to);
}

void deliver_immediate(emitter *self, gc_value value, target to) {
    if (to.kind == TO_LABELS)
        jump_to(self, is(value, FALSE) ? to.if_false : to.if_true);
    else if (to.kind != TO_NOWHERE) {
        ADD(self, OP_IMMEDIATE, register_for(self, to), 0, 0, .value = value);
        deliver(self, register_for(self, to), to);
    }
}

void deliver_static(emitter *self, uint32_t slot, target to) {
    ADD(self, OP_STATIC, register_for(self, to), 0, 0, .slot = slot);
    deliver(self, register_for(self, to), to);
}

unsigned register_of(const emitter *self, const variable *sought) {
    if (sought == self->procedure->self) return CLOSURE_REGISTER;
    return sought->owner == self->procedure && !sought->slot ? sought->home : 0;
}

size_t closure_slot_of(const lambda *holder, const variable *sought) {
    size_t i = 0;
    while (holder->free.items[i] != sought) i++;
    return i + 1;
}

unsigned fetch(emitter *self, const variable *sought, unsigned spare) {
    if (register_of(self, sought)) return register_of(self, sought);
    if (sought->slot)
        ADD(self, OP_STATIC, spare, 0, 0, .slot = sought->slot);
    else
        ADD(self, OP_FREE, spare, closure_slot_of(self->procedure, sought), 0);
    return spare;
}
