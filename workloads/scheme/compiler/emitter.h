/* What the parts of emit_procedure share. Registers are taken and given back as on a stack. An expression
 * writes its target register only as its last step, so the target may be one that the expression reads. */
#ifndef SCHEME_EMITTER_H
#define SCHEME_EMITTER_H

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

#define ADD(self, opcode, a, b, c, ...)                                                                      \
    add_instruction(                                                                                         \
        self, (instruction){(uint16_t)(opcode), (uint16_t)(a), (uint16_t)(b), (uint16_t)(c), __VA_ARGS__})

void add_instruction(emitter *self, instruction added);
size_t new_label(emitter *self);
void place_label(emitter *self, size_t label);
void jump_to(emitter *self, size_t label);

unsigned take_register(emitter *self);
target into(unsigned place);
unsigned register_for(const emitter *self, target to);
void branch(emitter *self, instruction test, target to);
void deliver(emitter *self, unsigned from, target to);
void deliver_immediate(emitter *self, gc_value value, target to);
void deliver_static(emitter *self, uint32_t slot, target to);

/* 0 if it is in none. That of an assigned variable has its box. */
unsigned register_of(const emitter *self, const variable *sought);
size_t closure_slot_of(const lambda *holder, const variable *sought);
/* Returns the register that has the variable, or its box: `spare` if it had to be loaded. */
unsigned fetch(emitter *self, const variable *sought, unsigned spare);

/* The code for each kind of expression, in emit.c, emit_closures.c and emit_calls.c. */
unsigned emit_into_new_register(emitter *self, node *tree);
unsigned operand(emitter *self, node *tree);
void emit(emitter *self, node *tree, target to);
void emit_lambda(emitter *self, lambda *made, target to);
void make_procedures(emitter *self, const node *group);
/* Of a procedure, or of the primitive `apply`. */
void emit_call(emitter *self, const node *call, target to);

#endif
