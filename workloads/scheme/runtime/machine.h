/* The state of a running program, and its objects. This folder is compiled once for each collector. */
#ifndef SCHEME_MACHINE_H
#define SCHEME_MACHINE_H

#include "workloads/scheme/compiler/compiler.h"

#include <gclab/gc.h>

enum {
    /* The stack's size, past which its frames go to the heap. Larger copies less, and hides more memory from
     * the budget. */
    STACK_ROOTS = 16 << 10,
    STACK_CAPACITY = STACK_ROOTS + 5 * MOST_REGISTERS,
    EXIT_OUT_OF_MEMORY = 3,
};

typedef enum own_root {
    ROOT_RESULT,       /* the newest object of a primitive */
    ROOT_LIST,         /* one that is being made */
    ROOT_IRRITANT,     /* of a failure */
    ROOT_OLDER_FRAMES, /* that lie under the stack, in the heap */
    OWN_ROOTS,
} own_root;

typedef struct machine {
    gc_mutator *mutator;
    /* The interpreter saves these two before anything that may fail. */
    const instruction *pc;
    gc_root *frame;
    gc_root *frame_limit; /* any frame that starts below this lies within the stack's range */
    ptrdiff_t calls_until_sweep;
    size_t older_top;              /* the slot of the older frames that has the address to return to */
    bool has_irritant, is_reading; /* of a failure */
    char **arguments;

    gc_globals own_set;
    gc_range stack_range, static_range;
    gc_root own[OWN_ROOTS];
    gc_root stack[STACK_CAPACITY];
    gc_root statics[MOST_STATICS];
} machine;

#define COLD __attribute__((cold, noinline))

/* interpreter.c: calls the closure in the frame, which has `count` arguments. The program ends by exit. */
_Noreturn void interpret(machine *vm, uint16_t count);

/* failure.c. These raise an error object in the program, in place of the frame at vm->frame. */
_Noreturn void run_program(machine *vm, const char *path);
COLD _Noreturn void fail(machine *vm, const char *message, gc_value irritant);
/* As `fail`, but these two name the procedure. */
COLD _Noreturn void fail_in_built_in(machine *vm, const char *message, gc_value irritant);
COLD _Noreturn void fail_expecting(machine *vm, const char *expected, gc_value found);
COLD _Noreturn void fail_arity(machine *vm, gc_value callee, size_t count);
COLD _Noreturn void out_of_memory(machine *vm);
/* The innermost place in the program's own files. */
site current_site(machine *vm);

/* stack.c. A frame has `in_use` registers; these may move it, and leave its new place in vm->frame. */
void stack_start(machine *vm);
/* After more code has been compiled, whose frames may be larger. */
void stack_fit_code(machine *vm);
void stack_make_room(machine *vm, size_t in_use);
/* Nulls the registers that no frame will read again, which would keep garbage alive. */
void stack_sweep(machine *vm, size_t in_use);
gc_value stack_capture(machine *vm, size_t in_use);
/* These return the address to go on at, once the frame there has `result`. */
const instruction *stack_resume(machine *vm, gc_value continuation, gc_value result);
const instruction *stack_underflow(machine *vm);
/* Calls `is_sought` for each waiting call, newest first, and returns the one that it accepts; or null. */
const instruction *stack_find_call(machine *vm, bool (*is_sought)(const instruction *call));

/* calls.c: the clause that takes the frame's arguments, with any rest made into a list. */
const instruction *clause_for_arguments(machine *vm, size_t count);
const instruction *clause_for_list(machine *vm);

/* constants.c */
void statics_extend(machine *vm);
/* Makes a static that is still null, or fails because it is unbound. */
COLD gc_value static_value(machine *vm, uint32_t slot);
/* It lasts until the next call. */
arena *fresh_arena(void);
gc_value datum_to_heap(machine *vm, datum *source, arena *memory);

/* arithmetic.c: for any numbers. */
gc_value arithmetic(machine *vm, opcode op, gc_value a, gc_value b);
ordering compare(machine *vm, gc_value a, gc_value b);
gc_value make_number(machine *vm, number value);

/* equality.c */
bool numbers_are_equivalent(machine *vm, gc_value a, gc_value b);

/* strings.c and sequences.c */
gc_value string_from_utf8(machine *vm, const char *text, size_t length);
/* It lasts until the next call. */
const char *string_to_utf8(machine *vm, gc_value string, size_t *length);
gc_value make_sequence(machine *vm, object_tag tag, size_t length);

extern const primitive arithmetic_primitives[], equality_primitives[], sequence_primitives[],
    string_primitives[], port_primitives[], system_primitives[];

/* A primitive's function. It fails, or returns its result. */
#define PRIMITIVE(name)                                                                                      \
    static gc_value name(__attribute__((unused)) machine *vm, __attribute__((unused)) gc_root *arguments)
#define ARGUMENT(index) gc_root_get(vm->mutator, &arguments[index])

GC_INLINE gc_value site_to_value(site where) {
    return gc_from_int((intptr_t)where.file << 32 | where.line);
}

/* An address of code is kept as an integer, which is any odd word. */
GC_INLINE gc_value from_address(const instruction *address) {
    return (gc_value){(uintptr_t)address + 1};
}

GC_INLINE const instruction *to_address(gc_value value) {
    return (const instruction *)(value.bits - 1);
}

/* objects.c. A new object in the root for results, where it is safe until the next one. */
gc_value allocate(machine *vm, gc_layout layout, object_tag tag);
/* Puts a pair of `*car` and `*list` in `*list`. */
void push_onto(machine *vm, const gc_root *car, gc_root *list);

GC_INLINE double *float_of(gc_mutator *mutator, gc_value boxed) {
    return gc_data(mutator, boxed, 0);
}

/* Of a string or a bytevector. */
GC_INLINE size_t length_of(gc_mutator *mutator, gc_value sequence) {
    return *(const size_t *)gc_data(mutator, sequence, 0);
}

GC_INLINE uint32_t *chars_of(gc_mutator *mutator, gc_value string) {
    return (uint32_t *)((size_t *)gc_data(mutator, string, 0) + 1);
}

GC_INLINE uint8_t *bytes_of(gc_mutator *mutator, gc_value bytevector) {
    return (uint8_t *)((size_t *)gc_data(mutator, bytevector, 0) + 1);
}

/* Or NOT_A_LIST, also for a circular one. */
ptrdiff_t list_length(machine *vm, gc_value list);

/* These return their argument if it is what they expect, and fail otherwise. */
gc_value expect_object(machine *vm, gc_value value, object_tag tag);
intptr_t expect_integer(machine *vm, gc_value value);
uint32_t expect_char(machine *vm, gc_value value);
/* Gives the length. */
size_t expect_list(machine *vm, gc_value value);
/* From `least` up to, but not including, `end`. */
size_t expect_index(machine *vm, gc_value value, size_t least, size_t end);

#endif
