/* Copies what the compiler and the reader have made into the heap. */
#include "workloads/scheme/runtime/machine.h"

void statics_extend(machine *vm) {
    gc_range_resize(vm->mutator, &vm->static_range, compiled.statics.count);
    stack_fit_code(vm);
}

arena *fresh_arena(void) {
    static arena memory;
    arena_free(&memory);
    memory.allowance = SIZE_MAX;
    return &memory;
}

static gc_value make_static(machine *vm, static_slot source) {
    if (source.constant) return datum_to_heap(vm, source.constant, fresh_arena());
    if (source.entry) {
        const gc_value closure = allocate(vm, gc_array(1), TAG_CLOSURE);
        gc_init(vm->mutator, closure, 0, from_address(source.entry));
        return closure;
    }
    const uint32_t inherited = compile_inherited(source.global);
    if (!inherited) fail(vm, "unbound variable", name_symbol(global_name(source.global)));
    statics_extend(vm);
    return static_value(vm, inherited);
}

gc_value static_value(machine *vm, uint32_t slot) {
    gc_root *root = &vm->statics[slot];
    if (gc_is_null(gc_root_get(vm->mutator, root)))
        gc_root_set(vm->mutator, root, make_static(vm, compiled.statics.items[slot]));
    return gc_root_get(vm->mutator, root);
}

typedef struct copier {
    machine *vm;
    arena *memory;
    LIST_OF(datum *) objects; /* a datum's `place` is its index here */
    gc_root *roots;
} copier;

static bool is_object(const datum *self) {
    return self->kind != DATUM_IMMEDIATE && self->kind != DATUM_NAME;
}

static void enlist(copier *self, datum *part) {
    if (!is_object(part) || (part->place < self->objects.count && self->objects.items[part->place] == part))
        return;
    if (part->kind == DATUM_NUMBER && part->number->kind > NUMBER_FLOAT)
        refuse(part->where, "%s", number_failure(part->number->kind));
    part->place = (uint32_t)self->objects.count;
    APPEND_IN(self->memory, self->objects, part);
}

static gc_value make_unfilled(machine *vm, const datum *source) {
    if (source->kind == DATUM_PAIR) return allocate(vm, gc_array(2), TAG_PAIR);
    if (source->kind == DATUM_NUMBER) return make_number(vm, *source->number);
    if (source->kind == DATUM_STRING) return string_from_utf8(vm, source->text, source->length);
    const size_t length = (size_t)datum_length(source->elements);
    if (source->kind == DATUM_VECTOR) return allocate(vm, gc_array(length), TAG_VECTOR);
    const gc_value made = make_sequence(vm, TAG_BYTES, length);
    uint8_t *bytes = bytes_of(vm->mutator, made);
    EACH_PAIR(each, source->elements) *bytes++ = (uint8_t)gc_to_int(each->car->value);
    return made;
}

static gc_value value_of(const copier *self, const datum *source) {
    if (is_object(source)) return gc_root_get(self->vm->mutator, &self->roots[source->place]);
    return source->kind == DATUM_NAME ? name_symbol(source->name) : source->value;
}

/* All objects are made, and then linked, so that cycles and any depth need no recursion. */
gc_value datum_to_heap(machine *vm, datum *source, arena *memory) {
    copier self = {vm, memory};
    enlist(&self, source);
    if (self.objects.count == 0) return value_of(&self, source);
    for (size_t i = 0; i < self.objects.count; i++) {
        const datum *each = self.objects.items[i];
        if (datum_is_pair(each)) {
            enlist(&self, each->car);
            enlist(&self, each->cdr);
        } else if (each->kind == DATUM_VECTOR) {
            EACH_PAIR(element, each->elements) enlist(&self, element->car);
        }
    }
    gc_range range;
    self.roots = arena_take(memory, self.objects.count * sizeof *self.roots);
    gc_range_add(vm->mutator, &range, self.roots, self.objects.count);
    for (size_t i = 0; i < self.objects.count; i++) {
        gc_range_resize(vm->mutator, &range, i + 1);
        gc_root_set(vm->mutator, &self.roots[i], make_unfilled(vm, self.objects.items[i]));
    }
    for (size_t i = 0; i < self.objects.count; i++) {
        const datum *each = self.objects.items[i];
        const gc_value object = value_of(&self, each);
        size_t slot = 0;
        if (datum_is_pair(each)) {
            gc_store(vm->mutator, object, 0, value_of(&self, each->car));
            gc_store(vm->mutator, object, 1, value_of(&self, each->cdr));
        } else if (each->kind == DATUM_VECTOR) {
            EACH_PAIR(element, each->elements)
            gc_store(vm->mutator, object, slot++, value_of(&self, element->car));
        }
    }
    gc_root_set(vm->mutator, &vm->own[ROOT_RESULT], value_of(&self, source));
    gc_range_remove(vm->mutator, &range);
    return gc_root_get(vm->mutator, &vm->own[ROOT_RESULT]);
}
