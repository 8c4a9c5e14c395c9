#include "workloads/scheme/runtime/machine.h"

gc_value allocate(machine *vm, gc_layout layout, object_tag tag) {
    const gc_value made = gc_new(vm->mutator, &vm->own[ROOT_RESULT],
                                 gc_tagged(gc_mixed(layout.values, layout.bytes), (uint8_t)tag));
    if (gc_is_null(made)) out_of_memory(vm);
    return made;
}

void push_onto(machine *vm, const gc_root *car, gc_root *list) {
    const gc_value pair = gc_new(vm->mutator, &vm->own[ROOT_RESULT], gc_tagged(gc_array(2), TAG_PAIR));
    if (gc_is_null(pair)) out_of_memory(vm);
    gc_init(vm->mutator, pair, 0, gc_root_get(vm->mutator, car));
    gc_init(vm->mutator, pair, 1, gc_root_get(vm->mutator, list));
    gc_root_set(vm->mutator, list, pair);
}

gc_value expect_object(machine *vm, gc_value value, object_tag tag) {
    static const char *const kinds[] = {[TAG_PAIR] = "a pair",
                                        [TAG_VECTOR] = "a vector",
                                        [TAG_STRING] = "a string",
                                        [TAG_BYTES] = "a bytevector"};
    if (!gc_has_tag(vm->mutator, value, tag)) fail_expecting(vm, kinds[tag], value);
    return value;
}

intptr_t expect_integer(machine *vm, gc_value value) {
    if (!gc_is_int(value)) fail_expecting(vm, "an exact integer", value);
    return gc_to_int(value);
}

uint32_t expect_char(machine *vm, gc_value value) {
    if (!gc_is_char(value)) fail_expecting(vm, "a character", value);
    return gc_to_char(value);
}

ptrdiff_t list_length(machine *vm, gc_value list) {
    ptrdiff_t length = 0;
    for (gc_value seen = EMPTY_LIST; gc_has_tag(vm->mutator, list, TAG_PAIR);
         list = gc_load(vm->mutator, list, 1), length++) {
        if (gc_same(vm->mutator, list, seen)) return NOT_A_LIST;
        if ((length & (length - 1)) == 0) seen = list;
    }
    return is(list, EMPTY_LIST) ? length : NOT_A_LIST;
}

size_t expect_list(machine *vm, gc_value value) {
    const ptrdiff_t length = list_length(vm, value);
    if (length == NOT_A_LIST) fail_expecting(vm, "a list", value);
    return (size_t)length;
}

size_t expect_index(machine *vm, gc_value value, size_t least, size_t end) {
    const size_t index = (size_t)expect_integer(vm, value);
    if (index < least || index >= end) fail_expecting(vm, "an integer in range", value);
    return index;
}
