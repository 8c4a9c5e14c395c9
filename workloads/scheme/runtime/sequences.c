/* What lists, vectors, strings and bytevectors need from C. */
#include "workloads/scheme/runtime/machine.h"

#include <string.h>

/* Before an allocation of this many elements, it pays to let go of dead registers. */
enum { LONG_SEQUENCE = 4096 };

static size_t element_bytes(object_tag tag) {
    return tag == TAG_STRING ? sizeof(uint32_t) : 1;
}

gc_value make_sequence(machine *vm, object_tag tag, size_t length) {
    if (length > SIZE_MAX / 16) out_of_memory(vm);
    if (tag == TAG_VECTOR) return allocate(vm, gc_array(length), tag);
    const gc_value made = allocate(vm, gc_blob(sizeof length + length * element_bytes(tag)), tag);
    *(size_t *)gc_data(vm->mutator, made, 0) = length;
    return made;
}

static size_t checked_length(machine *vm, gc_value sequence, object_tag tag) {
    expect_object(vm, sequence, tag);
    return tag == TAG_VECTOR ? gc_slots_of(vm->mutator, sequence) : length_of(vm->mutator, sequence);
}

typedef struct span {
    size_t start, count;
} span;

/* Of a sequence, a start and an end. */
static span span_of(machine *vm, gc_root *arguments, object_tag tag) {
    const size_t end = expect_index(vm, ARGUMENT(2), 0, checked_length(vm, ARGUMENT(0), tag) + 1);
    const size_t start = expect_index(vm, ARGUMENT(1), 0, end + 1);
    return (span){start, end - start};
}

static void fill(machine *vm, gc_value sequence, object_tag tag, span part, gc_value element) {
    if (tag == TAG_BYTES) {
        memset(bytes_of(vm->mutator, sequence) + part.start, (int)expect_index(vm, element, 0, UINT8_MAX + 1),
               part.count);
    } else if (tag == TAG_STRING) {
        uint32_t *chars = chars_of(vm->mutator, sequence) + part.start;
        const uint32_t code = expect_char(vm, element);
        for (size_t i = 0; i < part.count; i++) chars[i] = code;
    } else {
        for (size_t i = 0; i < part.count; i++) gc_store(vm->mutator, sequence, part.start + i, element);
    }
}

static gc_value make_filled(machine *vm, gc_root *arguments, object_tag tag) {
    const size_t length = expect_index(vm, ARGUMENT(0), 0, INT64_MAX);
    if (length >= LONG_SEQUENCE) stack_sweep(vm, (size_t)(arguments + 2 - vm->frame));
    const gc_value made = make_sequence(vm, tag, length), element = ARGUMENT(1);
    if (tag != TAG_VECTOR)
        fill(vm, made, tag, (span){0, length}, element);
    else
        for (size_t i = 0; i < length; i++) gc_init(vm->mutator, made, i, element);
    return made;
}

static gc_value fill_part(machine *vm, gc_root *arguments, object_tag tag) {
    const size_t end = expect_index(vm, ARGUMENT(3), 0, checked_length(vm, ARGUMENT(0), tag) + 1);
    const size_t start = expect_index(vm, ARGUMENT(2), 0, end + 1);
    fill(vm, ARGUMENT(0), tag, (span){start, end - start}, ARGUMENT(1));
    return UNSPECIFIED;
}

static void copy(machine *vm, gc_value to, size_t at, gc_value from, span part, object_tag tag) {
    const size_t size = element_bytes(tag);
    if (tag == TAG_VECTOR)
        gc_copy(vm->mutator, to, at, from, part.start, part.count);
    else
        memmove(bytes_of(vm->mutator, to) + at * size, bytes_of(vm->mutator, from) + part.start * size,
                part.count * size);
}

static gc_value copy_out(machine *vm, gc_root *arguments, object_tag tag) {
    const span part = span_of(vm, arguments, tag);
    const gc_value made = make_sequence(vm, tag, part.count);
    copy(vm, made, 0, ARGUMENT(0), part, tag);
    return made;
}

static gc_value copy_into(machine *vm, gc_root *arguments, object_tag tag) {
    const span part = span_of(vm, arguments + 2, tag);
    const size_t length = checked_length(vm, ARGUMENT(0), tag);
    const size_t at = expect_index(vm, ARGUMENT(1), 0, part.count > length ? 0 : length - part.count + 1);
    copy(vm, ARGUMENT(0), at, ARGUMENT(2), part, tag);
    return UNSPECIFIED;
}

/* Of a proper list of sequences. */
static gc_value concatenate(machine *vm, gc_root *arguments, object_tag tag) {
    size_t length = 0;
    for (gc_value rest = ARGUMENT(0); !is(rest, EMPTY_LIST); rest = gc_load(vm->mutator, rest, 1))
        length += checked_length(vm, gc_load(vm->mutator, rest, 0), tag);
    const gc_value made = make_sequence(vm, tag, length);
    length = 0;
    for (gc_value rest = ARGUMENT(0); !is(rest, EMPTY_LIST); rest = gc_load(vm->mutator, rest, 1)) {
        const gc_value part = gc_load(vm->mutator, rest, 0);
        const span whole = {0, checked_length(vm, part, tag)};
        copy(vm, made, length, part, whole, tag);
        length += whole.count;
    }
    return made;
}

#define SEQUENCE_FUNCTIONS(kind, tag)                                                                        \
    PRIMITIVE(make_##kind) {                                                                                 \
        return make_filled(vm, arguments, tag);                                                              \
    }                                                                                                        \
    PRIMITIVE(fill_##kind) {                                                                                 \
        return fill_part(vm, arguments, tag);                                                                \
    }                                                                                                        \
    PRIMITIVE(copy_##kind) {                                                                                 \
        return copy_out(vm, arguments, tag);                                                                 \
    }                                                                                                        \
    PRIMITIVE(copy_into_##kind) {                                                                            \
        return copy_into(vm, arguments, tag);                                                                \
    }                                                                                                        \
    PRIMITIVE(concatenate_##kind) {                                                                          \
        return concatenate(vm, arguments, tag);                                                              \
    }
#define SEQUENCE_PRIMITIVES(kind)                                                                            \
    {"make-" #kind, 2, make_##kind}, {#kind "-fill!", 4, fill_##kind}, {#kind "-copy", 3, copy_##kind},      \
        {#kind "-copy!", 5, copy_into_##kind}, {                                                             \
        "%concatenate-" #kind "s", 1, concatenate_##kind                                                     \
    }

SEQUENCE_FUNCTIONS(vector, TAG_VECTOR)
SEQUENCE_FUNCTIONS(string, TAG_STRING)
SEQUENCE_FUNCTIONS(bytevector, TAG_BYTES)

static size_t checked_index(machine *vm, gc_root *arguments, object_tag tag) {
    return expect_index(vm, ARGUMENT(1), 0, checked_length(vm, ARGUMENT(0), tag));
}

PRIMITIVE(string_length) {
    return gc_from_int((intptr_t)checked_length(vm, ARGUMENT(0), TAG_STRING));
}
PRIMITIVE(bytevector_length) {
    return gc_from_int((intptr_t)checked_length(vm, ARGUMENT(0), TAG_BYTES));
}

PRIMITIVE(string_set) {
    const size_t index = checked_index(vm, arguments, TAG_STRING);
    chars_of(vm->mutator, ARGUMENT(0))[index] = expect_char(vm, ARGUMENT(2));
    return UNSPECIFIED;
}

PRIMITIVE(byte_ref) {
    const size_t index = checked_index(vm, arguments, TAG_BYTES);
    return gc_from_int(bytes_of(vm->mutator, ARGUMENT(0))[index]);
}

PRIMITIVE(byte_set) {
    const size_t index = checked_index(vm, arguments, TAG_BYTES);
    bytes_of(vm->mutator, ARGUMENT(0))[index] = (uint8_t)expect_index(vm, ARGUMENT(2), 0, UINT8_MAX + 1);
    return UNSPECIFIED;
}

PRIMITIVE(length_of_list) {
    return gc_from_int((intptr_t)expect_list(vm, ARGUMENT(0)));
}
PRIMITIVE(is_list) {
    return gc_from_bool(list_length(vm, ARGUMENT(0)) != NOT_A_LIST);
}

PRIMITIVE(find_tail) {
    const gc_value sought = ARGUMENT(0);
    gc_value rest = ARGUMENT(1);
    for (; gc_has_tag(vm->mutator, rest, TAG_PAIR); rest = gc_load(vm->mutator, rest, 1))
        if (gc_same(vm->mutator, gc_load(vm->mutator, rest, 0), sought)) return rest;
    if (!is(rest, EMPTY_LIST)) fail_expecting(vm, "a list", ARGUMENT(1));
    return FALSE;
}

PRIMITIVE(find_entry) {
    const gc_value sought = ARGUMENT(0);
    gc_value rest = ARGUMENT(1);
    for (; gc_has_tag(vm->mutator, rest, TAG_PAIR); rest = gc_load(vm->mutator, rest, 1)) {
        const gc_value entry = gc_load(vm->mutator, rest, 0);
        if (!gc_has_tag(vm->mutator, entry, TAG_PAIR)) break;
        if (gc_same(vm->mutator, gc_load(vm->mutator, entry, 0), sought)) return entry;
    }
    if (!is(rest, EMPTY_LIST)) fail_expecting(vm, "a list of pairs", ARGUMENT(1));
    return FALSE;
}

static gc_value list_to_object(machine *vm, gc_root *arguments, object_tag tag) {
    const size_t length = expect_list(vm, ARGUMENT(0));
    const gc_value made = allocate(vm, gc_array(length), tag);
    gc_value rest = ARGUMENT(0);
    for (size_t i = 0; i < length; i++, rest = gc_load(vm->mutator, rest, 1))
        gc_init(vm->mutator, made, i, gc_load(vm->mutator, rest, 0));
    return made;
}

PRIMITIVE(list_to_vector) {
    return list_to_object(vm, arguments, TAG_VECTOR);
}
PRIMITIVE(list_to_values) {
    return list_to_object(vm, arguments, TAG_VALUES);
}

/* Of multiple values or a record. */
PRIMITIVE(slots_to_list) {
    gc_root *list = &vm->own[ROOT_LIST], *element = &vm->own[ROOT_IRRITANT];
    gc_root_set(vm->mutator, list, EMPTY_LIST);
    for (size_t slot = gc_slots_of(vm->mutator, ARGUMENT(0)); slot-- > 0;) {
        gc_root_set(vm->mutator, element, gc_load(vm->mutator, ARGUMENT(0), slot));
        push_onto(vm, element, list);
    }
    return gc_root_get(vm->mutator, list);
}

PRIMITIVE(expect_values) {
    const size_t count =
        gc_has_tag(vm->mutator, ARGUMENT(0), TAG_VALUES) ? gc_slots_of(vm->mutator, ARGUMENT(0)) : 1;
    if (count != (size_t)gc_to_int(ARGUMENT(1)))
        refuse(NOWHERE, "expected %td values, but got %zu", gc_to_int(ARGUMENT(1)), count);
    return ARGUMENT(0);
}

const primitive sequence_primitives[] = {
    SEQUENCE_PRIMITIVES(vector),
    SEQUENCE_PRIMITIVES(string),
    SEQUENCE_PRIMITIVES(bytevector),
    {"string-length", 1, string_length},
    {"bytevector-length", 1, bytevector_length},
    {"string-set!", 3, string_set},
    {"bytevector-u8-ref", 2, byte_ref},
    {"bytevector-u8-set!", 3, byte_set},
    {"length", 1, length_of_list},
    {"list?", 1, is_list},
    {"memq", 2, find_tail},
    {"assq", 2, find_entry},
    {"list->vector", 1, list_to_vector},
    {"%list->values", 1, list_to_values},
    {"%slots->list", 1, slots_to_list},
    {"%expect-values", 2, expect_values},
    {0},
};
