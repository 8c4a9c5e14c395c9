/* The loop. Every value that must outlive an allocation is in a register, which is a root. */
#ifndef __clang__
/* gcc would merge the handlers' jumps, which are predicted better apart. */
#pragma GCC optimize("no-gcse", "no-crossjumping", "no-tree-vectorize")
#endif
#include "workloads/scheme/runtime/machine.h"

#define GET(place) get(mutator, &frame[place])
#define SET(place, value) gc_root_set(mutator, &frame[place], value)
#define A GET(pc->a)
#define B GET(pc->b)
#define C GET(pc->c)
#define IMMEDIATE ((gc_value){(uintptr_t)(intptr_t)pc->immediate})
#define SIGNED(value) ((intptr_t)(value).bits)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define LIKELY(condition) __builtin_expect(!!(condition), 1)

#define SAVE() (vm->pc = pc, vm->frame = frame)
#define DISPATCH() goto *handlers[pc->op] /* NOLINT(bugprone-macro-parentheses): a statement */
#define NEXT() goto *handlers[(++pc)->op] /* NOLINT(bugprone-macro-parentheses): a statement */
#define RESULT(value)                                                                                        \
    do {                                                                                                     \
        SET(pc->a, value);                                                                                   \
        NEXT();                                                                                              \
    } while (0)
#define JUMP_IF(condition)                                                                                   \
    do {                                                                                                     \
        if (!(condition)) NEXT();                                                                            \
        pc = (const instruction *)((const char *)pc + pc->jump);                                             \
        DISPATCH();                                                                                          \
    } while (0)
#define NEW_IN(place, layout, tag)                                                                           \
    do {                                                                                                     \
        made = gc_new(mutator, &frame[place], gc_tagged(layout, tag));                                       \
        if (UNLIKELY(gc_is_null(made))) goto exhausted;                                                      \
    } while (0)
#define EXPECT(value, tag)                                                                                   \
    do {                                                                                                     \
        x = (value);                                                                                         \
        if (UNLIKELY(!gc_has_tag(mutator, x, tag))) goto expected_##tag;                                     \
    } while (0)

/* With the callee in x, its arguments in place, and `frame` at its frame. */
#define ENTER()                                                                                              \
    do {                                                                                                     \
        entry = to_address(gc_load(mutator, x, 0));                                                          \
        SET(CLOSURE_REGISTER, x);                                                                            \
        if (UNLIKELY(entry->a != pc->b)) goto other_clause;                                                  \
        if (UNLIKELY(--calls_left < 0 || frame > vm->frame_limit)) goto attend_to_stack;                     \
        pc = entry;                                                                                          \
        NEXT();                                                                                              \
    } while (0)
#define PUSH_FRAME()                                                                                         \
    do {                                                                                                     \
        frame += pc->a;                                                                                      \
        SET(0, from_address(pc + 1));                                                                        \
    } while (0)

#define TEST(name, condition)                                                                                \
    run_##name : JUMP_IF(condition);                                                                         \
    run_NOT_##name : JUMP_IF(!(condition))
#define BOTH_FLOATS() (gc_has_tag(mutator, x, TAG_FLOAT) && gc_has_tag(mutator, y, TAG_FLOAT))
#define IN_ORDER(second, relation, orders)                                                                   \
    (x = B, y = (second),                                                                                    \
     LIKELY(x.bits & y.bits & 1) ? SIGNED(x) relation SIGNED(y)                                              \
                                 : (SAVE(), (compare(vm, x, y) & (orders)) != 0))
#define COMPARISON(name, relation, orders)                                                                   \
    TEST(name, IN_ORDER(C, relation, orders));                                                               \
    TEST(name##_IMMEDIATE, IN_ORDER(odd(IMMEDIATE), relation, orders))
/* NOLINTBEGIN(bugprone-macro-parentheses): `sign` is an operator */
#define ARITHMETIC(second, overflows, sign)                                                                  \
    do {                                                                                                     \
        x = B, y = (second);                                                                                 \
        if (LIKELY((x.bits & y.bits & 1) && !(overflows))) RESULT((gc_value){(uintptr_t)sum});               \
        if (!BOTH_FLOATS()) goto any_numbers;                                                                \
        real = *float_of(mutator, x) sign * float_of(mutator, y);                                            \
        goto float_result;                                                                                   \
    } while (0)
/* NOLINTEND(bugprone-macro-parentheses) */
#define DIVISION(result)                                                                                     \
    do {                                                                                                     \
        x = B, y = C;                                                                                        \
        if (UNLIKELY(!(x.bits & y.bits & 1) || SIGNED(y) <= 1)) goto any_numbers;                            \
        sum = gc_to_int(x);                                                                                  \
        const intptr_t divisor = gc_to_int(y);                                                               \
        RESULT(gc_from_int(result));                                                                         \
    } while (0)

/* No register that is read holds null, which saves a test wherever a tag is asked for. */
GC_INLINE gc_value get(gc_mutator *mutator, const gc_root *place) {
    const gc_value value = gc_root_get(mutator, place);
    if (gc_is_null(value)) __builtin_unreachable();
    return value;
}

GC_INLINE gc_value odd(gc_value integer) {
    if (!gc_is_int(integer)) __builtin_unreachable();
    return integer;
}

GC_INLINE gc_value slot_of(gc_mutator *mutator, gc_value object, size_t slot) {
    const gc_value value = gc_load(mutator, object, slot);
    if (gc_is_null(value)) __builtin_unreachable();
    return value;
}

GC_INLINE bool are_equivalent(machine *vm, gc_mutator *mutator, gc_value a, gc_value b) {
    return gc_same(mutator, a, b) ||
           (gc_is_reference(a) && gc_is_reference(b) && numbers_are_equivalent(vm, a, b));
}

/* A negative index wraps round, and so is too large. */
GC_INLINE bool is_index(gc_value value, size_t length) {
    return gc_is_int(value) && (size_t)gc_to_int(value) < length;
}

#define HANDLER(name, uses) &&run_##name,

void interpret(machine *vm, uint16_t count) {
    static const void *const handlers[] = {OPCODES(HANDLER)};
    gc_mutator *const mutator = vm->mutator;
    gc_root *frame = vm->frame;
    const instruction *pc, *entry = clause_for_arguments(vm, count);
    ptrdiff_t calls_left = 0;
    gc_value x, y, made;
    intptr_t sum;
    double real;

attend_to_stack:
    pc = entry + 1;
    SAVE();
    if (calls_left < 0) {
        stack_sweep(vm, entry->b);
        calls_left = vm->calls_until_sweep;
    }
    if (frame > vm->frame_limit) stack_make_room(vm, entry->b);
    frame = vm->frame;
    DISPATCH();
other_clause:
    SAVE();
    entry = clause_for_arguments(vm, pc->b);
enter_clause:
    if (UNLIKELY(--calls_left < 0 || frame > vm->frame_limit)) goto attend_to_stack;
    pc = entry;
run_ENTER:
run_CAPTURE:
run_CAPTURE_FREE:
    NEXT();

run_MOVE:
    RESULT(B);
run_MOVE_TWO:
    SET(pc->a, B);
    SET(pc->c, GET(pc->immediate));
    NEXT();
run_IMMEDIATE:
    RESULT(pc->value);
run_STATIC:
    x = gc_root_get(mutator, &vm->statics[pc->slot]);
    if (UNLIKELY(gc_is_null(x))) goto make_static;
    RESULT(x);
run_SET_STATIC:
    gc_root_set(mutator, &vm->statics[pc->slot], B);
    NEXT();
run_FREE:
    RESULT(gc_load(mutator, GET(CLOSURE_REGISTER), pc->b));
run_BOX:
    NEW_IN(pc->c, gc_array(1), TAG_BOX);
    gc_init(mutator, made, 0, gc_root_get(mutator, &frame[pc->b]));
    RESULT(made);
run_UNBOX:
    x = gc_load(mutator, B, 0);
    if (LIKELY(!gc_is_null(x))) RESULT(x);
    SAVE();
    fail(vm, "a variable is used before its definition", gc_from_immediate(KIND_SYMBOL, pc->slot));
run_CLOSURE:
    NEW_IN(pc->a, gc_array((size_t)pc->b + 1), TAG_CLOSURE);
    gc_init(mutator, made, 0, from_address(pc->entry));
    for (size_t slot = 1, last = pc->b; slot <= last; slot++) {
        pc++;
        gc_init(mutator, made, slot,
                pc->op == OP_CAPTURE ? B : gc_load(mutator, GET(CLOSURE_REGISTER), pc->b));
    }
    NEXT();
run_OBJECT:
    NEW_IN(pc->b + pc->c, gc_array(pc->c), (uint8_t)pc->immediate);
    for (size_t slot = 0, slots = pc->c; slot < slots; slot++)
        gc_init(mutator, made, slot, GET(pc->b + slot));
    RESULT(made);
run_FIELD:
    RESULT(gc_load(mutator, B, pc->slot));
run_SET_FIELD:
    gc_store(mutator, B, pc->slot, C);
    NEXT();

run_LOOP:
    if (UNLIKELY(--calls_left < 0)) {
        SAVE();
        for (uint32_t rest = pc->dead; rest; rest &= rest - 1) SET(__builtin_ctz(rest), gc_null());
        stack_sweep(vm, pc->a);
        calls_left = vm->calls_until_sweep;
    }
run_JUMP:
    JUMP_IF(true);
run_CALL:
    EXPECT(C, TAG_CLOSURE);
    PUSH_FRAME();
    ENTER();
run_CALL_STATIC:
    EXPECT(gc_root_get(mutator, &vm->statics[pc->slot]), TAG_CLOSURE);
    PUSH_FRAME();
    ENTER();
run_TAIL_CALL:
    EXPECT(C, TAG_CLOSURE);
    ENTER();
run_TAIL_CALL_STATIC:
    EXPECT(gc_root_get(mutator, &vm->statics[pc->slot]), TAG_CLOSURE);
    ENTER();
run_APPLY:
run_TAIL_APPLY:
    EXPECT(C, TAG_CLOSURE);
    if (pc->op == OP_APPLY) PUSH_FRAME();
    SET(CLOSURE_REGISTER, x);
    SAVE();
    entry = clause_for_list(vm);
    goto enter_clause;
run_RETURN:
    x = B;
    pc = to_address(GET(0));
    SET(0, x);
    frame -= pc[-1].a;
    DISPATCH();
run_UNDERFLOW:
    pc = stack_underflow(vm);
    frame = vm->frame;
    DISPATCH();
run_CONTINUATION:
    SAVE();
    x = stack_capture(vm, (size_t)pc->immediate);
    frame = vm->frame;
    RESULT(x);
run_RESUME:
    pc = stack_resume(vm, B, C);
    frame = vm->frame;
    DISPATCH();
run_PRIMITIVE:
    SAVE();
    RESULT(pc->primitive->function(vm, &frame[pc->b]));

run_CONS:
    NEW_IN(pc->a, gc_array(2), TAG_PAIR);
    gc_init(mutator, made, 0, B);
    gc_init(mutator, made, 1, C);
    NEXT();
run_CONS_VIA:
    NEW_IN(pc->immediate, gc_array(2), TAG_PAIR);
    gc_init(mutator, made, 0, B);
    gc_init(mutator, made, 1, C);
    RESULT(made);
run_CAR:
    EXPECT(B, TAG_PAIR);
    RESULT(gc_load(mutator, x, 0));
run_CDR:
    EXPECT(B, TAG_PAIR);
    RESULT(gc_load(mutator, x, 1));
run_CADR:
    EXPECT(B, TAG_PAIR);
    EXPECT(slot_of(mutator, x, 1), TAG_PAIR);
    RESULT(gc_load(mutator, x, 0));
run_CDDR:
    EXPECT(B, TAG_PAIR);
    EXPECT(slot_of(mutator, x, 1), TAG_PAIR);
    RESULT(gc_load(mutator, x, 1));
run_SET_CAR:
    EXPECT(B, TAG_PAIR);
    gc_store(mutator, x, 0, C);
    NEXT();
run_SET_CDR:
    EXPECT(B, TAG_PAIR);
    gc_store(mutator, x, 1, C);
    NEXT();
run_VECTOR_LENGTH:
    EXPECT(B, TAG_VECTOR);
    RESULT(gc_from_int((intptr_t)gc_slots_of(mutator, x)));
run_VECTOR_REF:
    EXPECT(B, TAG_VECTOR);
    if (UNLIKELY(!is_index(y = C, gc_slots_of(mutator, x)))) goto bad_index;
    RESULT(gc_load(mutator, x, (size_t)gc_to_int(y)));
run_VECTOR_REF_IMMEDIATE:
    EXPECT(B, TAG_VECTOR);
    if (UNLIKELY(!is_index(y = odd(IMMEDIATE), gc_slots_of(mutator, x)))) goto bad_index;
    RESULT(gc_load(mutator, x, (size_t)gc_to_int(y)));
run_VECTOR_SET:
    EXPECT(A, TAG_VECTOR);
    if (UNLIKELY(!is_index(y = B, gc_slots_of(mutator, x)))) goto bad_index;
    gc_store(mutator, x, (size_t)gc_to_int(y), C);
    NEXT();
run_STRING_REF:
    EXPECT(B, TAG_STRING);
    if (UNLIKELY(!is_index(y = C, length_of(mutator, x)))) goto bad_index;
    RESULT(gc_from_char(chars_of(mutator, x)[gc_to_int(y)]));
run_CHAR_CODE:
    if (LIKELY(gc_is_char(x = B))) RESULT(gc_from_int(gc_to_char(x)));
    SAVE();
    fail_expecting(vm, "a character", x);

    /* An integer is twice itself plus one, so the machine's overflow is Scheme's. */
run_ADD:
    ARITHMETIC(C, __builtin_add_overflow(SIGNED(x), SIGNED(y) - 1, &sum), +);
run_ADD_IMMEDIATE:
    ARITHMETIC(odd(IMMEDIATE), __builtin_add_overflow(SIGNED(x), SIGNED(y) - 1, &sum), +);
run_SUBTRACT:
    ARITHMETIC(C, __builtin_sub_overflow(SIGNED(x), SIGNED(y) - 1, &sum), -);
run_SUBTRACT_IMMEDIATE:
    ARITHMETIC(odd(IMMEDIATE), __builtin_sub_overflow(SIGNED(x), SIGNED(y) - 1, &sum), -);
run_MULTIPLY:
    ARITHMETIC(C, __builtin_mul_overflow(gc_to_int(x), SIGNED(y) - 1, &sum) || (sum++, false), *);
run_DIVIDE:
    x = B, y = C;
    if (!BOTH_FLOATS()) goto any_numbers;
    real = *float_of(mutator, x) / *float_of(mutator, y);
float_result:
    NEW_IN(pc->a, gc_blob(sizeof real), TAG_FLOAT);
    *float_of(mutator, made) = real;
    NEXT();
run_QUOTIENT:
    DIVISION(sum / divisor);
run_REMAINDER:
    DIVISION(sum % divisor);
run_MODULO:
    DIVISION(sum % divisor + (sum % divisor < 0 ? divisor : 0));
any_numbers:
    SAVE();
    RESULT(arithmetic(vm, pc->op, x, y));

    TEST(SAME, gc_same(mutator, B, C));
    TEST(SAME_IMMEDIATE, is(B, IMMEDIATE));
    TEST(EQUIVALENT, are_equivalent(vm, mutator, B, C));
    COMPARISON(EQUAL, ==, ORDER_EQUAL);
    COMPARISON(LESS, <, ORDER_LESS);
    COMPARISON(GREATER, >, ORDER_GREATER);
    COMPARISON(AT_MOST, <=, ORDER_LESS | ORDER_EQUAL);
    COMPARISON(AT_LEAST, >=, ORDER_GREATER | ORDER_EQUAL);
    TEST(IS_PAIR, gc_has_tag(mutator, B, TAG_PAIR));
    TEST(HAS_TAG, gc_has_tag(mutator, B, (unsigned)pc->immediate));
    TEST(IS_INTEGER, gc_is_int(B));
    TEST(IS_SYMBOL, gc_is_immediate(B, KIND_SYMBOL));
    TEST(IS_CHAR, gc_is_char(B));
    TEST(IS_RECORD, gc_has_tag(mutator, x = B, TAG_RECORD) && gc_same(mutator, gc_load(mutator, x, 0), C));

expected_TAG_CLOSURE:
    if (!gc_is_null(x)) {
        SAVE();
        fail(vm, "this is called, and is not a procedure", x);
    }
make_static:
    SAVE();
    static_value(vm, pc->slot);
    DISPATCH();
expected_TAG_PAIR:
    SAVE();
    fail_expecting(vm, "a pair", x);
expected_TAG_VECTOR:
    SAVE();
    fail_expecting(vm, "a vector", x);
expected_TAG_STRING:
    SAVE();
    fail_expecting(vm, "a string", x);
bad_index:
    SAVE();
    fail_expecting(vm, "an index in range", y);
exhausted:
    SAVE();
    out_of_memory(vm);
}
