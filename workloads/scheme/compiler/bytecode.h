/* A register machine. A frame's register 0 has the return address, 1 the closure, and the arguments follow.
 * A callee's frame starts at the caller's first free register, which also receives the result. */
#ifndef SCHEME_BYTECODE_H
#define SCHEME_BYTECODE_H

#include "workloads/scheme/base/names.h"
#include "workloads/scheme/base/refusal.h"

enum { CLOSURE_REGISTER = 1, FIRST_ARGUMENT = 2, MOST_REGISTERS = 65000, MOST_STATICS = 1 << 20 };

typedef enum operand_use {
    WRITES_A = 1,
    READS_A = 2,
    READS_B = 4,
    READS_C = 8,
    READS_ROW = 16, /* c registers from b */
    READS_CLOSURE = 32,
    READS_ARGUMENTS = 64, /* b of them, for a frame at a */
    JUMPS = 128,
    STOPS = 256,      /* it never goes on to the next instruction */
    NOTES_DEAD = 512, /* it lists the registers below a that are never read again */
    UNARY = WRITES_A | READS_B,
    BINARY = UNARY | READS_C,
    CALLS = WRITES_A | READS_ARGUMENTS | NOTES_DEAD,
} operand_use;

/* A test is two opcodes: the first jumps if it holds, and the second if not. */
#define TEST_OPCODES(X, name, uses) X(name, (uses) | JUMPS) X(NOT_##name, (uses) | JUMPS)

/* clang-format off */
#define OPCODES(X) \
    X(ENTER, 0)     /* never run: a arguments fit exactly, c at least, and b registers are then in use */ \
    X(UNDERFLOW, STOPS) \
    X(MOVE, UNARY) X(MOVE_TWO, UNARY) /* and then register `immediate` to c */ \
    X(IMMEDIATE, WRITES_A) X(STATIC, WRITES_A) X(SET_STATIC, READS_B) X(FREE, WRITES_A | READS_CLOSURE) \
    X(BOX, UNARY) X(UNBOX, UNARY) \
    X(CLOSURE, WRITES_A) /* of b variables, which the next b instructions name */ \
    X(CAPTURE, READS_B) X(CAPTURE_FREE, READS_CLOSURE) \
    X(OBJECT, WRITES_A | READS_ROW) X(FIELD, UNARY) X(SET_FIELD, READS_B | READS_C) \
    X(JUMP, JUMPS | STOPS) X(LOOP, JUMPS | STOPS | NOTES_DEAD) \
    X(CALL, CALLS | READS_C) X(CALL_STATIC, CALLS) X(APPLY, CALLS | READS_C) \
    X(TAIL_CALL, READS_ARGUMENTS | READS_C | STOPS) X(TAIL_CALL_STATIC, READS_ARGUMENTS | STOPS) \
    X(TAIL_APPLY, READS_ARGUMENTS | READS_C | STOPS) \
    X(RETURN, READS_B | STOPS) X(PRIMITIVE, WRITES_A | READS_ROW) \
    X(CONTINUATION, WRITES_A) X(RESUME, READS_B | READS_C | STOPS) \
    X(CONS, BINARY) X(CONS_VIA, BINARY) /* the pair is made in register `immediate`, as a is an operand */ \
    X(CAR, UNARY) X(CDR, UNARY) X(CADR, UNARY) X(CDDR, UNARY) \
    X(SET_CAR, READS_B | READS_C) X(SET_CDR, READS_B | READS_C) \
    X(VECTOR_LENGTH, UNARY) X(VECTOR_REF, BINARY) X(VECTOR_REF_IMMEDIATE, UNARY) \
    X(VECTOR_SET, READS_A | READS_B | READS_C) X(STRING_REF, BINARY) X(CHAR_CODE, UNARY) \
    X(ADD, BINARY) X(ADD_IMMEDIATE, UNARY) X(SUBTRACT, BINARY) X(SUBTRACT_IMMEDIATE, UNARY) \
    X(MULTIPLY, BINARY) X(DIVIDE, BINARY) X(QUOTIENT, BINARY) X(REMAINDER, BINARY) X(MODULO, BINARY) \
    TEST_OPCODES(X, SAME, READS_B | READS_C) TEST_OPCODES(X, SAME_IMMEDIATE, READS_B) \
    TEST_OPCODES(X, EQUIVALENT, READS_B | READS_C) \
    TEST_OPCODES(X, EQUAL, READS_B | READS_C) TEST_OPCODES(X, EQUAL_IMMEDIATE, READS_B) \
    TEST_OPCODES(X, LESS, READS_B | READS_C) TEST_OPCODES(X, LESS_IMMEDIATE, READS_B) \
    TEST_OPCODES(X, GREATER, READS_B | READS_C) TEST_OPCODES(X, GREATER_IMMEDIATE, READS_B) \
    TEST_OPCODES(X, AT_MOST, READS_B | READS_C) TEST_OPCODES(X, AT_MOST_IMMEDIATE, READS_B) \
    TEST_OPCODES(X, AT_LEAST, READS_B | READS_C) TEST_OPCODES(X, AT_LEAST_IMMEDIATE, READS_B) \
    TEST_OPCODES(X, IS_PAIR, READS_B) TEST_OPCODES(X, HAS_TAG, READS_B) TEST_OPCODES(X, IS_INTEGER, READS_B) \
    TEST_OPCODES(X, IS_SYMBOL, READS_B) TEST_OPCODES(X, IS_CHAR, READS_B) \
    TEST_OPCODES(X, IS_RECORD, READS_B | READS_C)
/* clang-format on */

#define OPCODE_NAME(name, uses) OP_##name,
typedef enum opcode { OPCODES(OPCODE_NAME) } opcode;

extern const uint16_t opcode_uses[];

struct machine;
struct gc_root;
/* The result is borrowed. */
typedef gc_value primitive_function(struct machine *vm, struct gc_root *arguments);

typedef struct primitive {
    const char *name;
    int arity; /* or ANY_ARITY */
    primitive_function *function;
    opcode op;           /* if there is no function */
    opcode op_immediate; /* if it is not OP_ENTER: for a constant second operand */
    object_tag tag;
} primitive;

enum { ANY_ARITY = -1, NO_EXACT_COUNT = UINT16_MAX };

typedef struct instruction {
    uint16_t op, a, b, c;
    union {
        struct {
            union {
                int32_t jump; /* in bytes */
                uint32_t slot;
            };
            union {
                int32_t immediate;
                uint32_t dead; /* a bit for each of the first registers */
            };
        };
        gc_value value;
        const struct instruction *entry;
        const struct procedure *procedure;
        const primitive *primitive;
    };
} instruction;

typedef struct procedure {
    const name *name;
    const site *sites; /* of its instructions */
    const instruction *next_clause;
} procedure;

/* A global or a constant. It is null until the machine first needs it, and then made from one of these. */
typedef struct static_slot {
    struct datum *constant;
    const instruction *entry;
    const struct global *global;
} static_slot;

#endif
