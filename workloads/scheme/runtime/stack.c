/* The newest frames are in a range of roots. When it is full, or a continuation is captured, the frames under
 * the running one move to an object in the heap that is never changed. They come back a few at a time.
 *
 * Such an object has the frames that lie under it, its place in those, and then a copy of the registers. A
 * continuation is the first two alone. The lowest frame of each returns to `underflow`. */
#include "workloads/scheme/runtime/machine.h"

enum {
    OLDER_FRAMES,
    OLDER_TOP,
    FIRST_REGISTER,
    /* More makes deep returns cheaper, and continuations dearer. */
    RETURNED_REGISTERS = 24,
    GROWTH = 128,
    /* Fewer frees garbage sooner. More makes the sweep cheaper. */
    CALLS_BETWEEN_SWEEPS = 1024,
};

static const instruction stubs[] = {{OP_CALL}, {OP_UNDERFLOW}}, *const underflow = &stubs[1];

static gc_value get(machine *vm, const gc_root *root) {
    return gc_root_get(vm->mutator, root);
}

static void set(machine *vm, gc_root *root, gc_value value) {
    gc_root_set(vm->mutator, root, value);
}

/* Keeps `kept` roots, and nulls the rest. A frame at the limit has room to set up its callee's. */
static void resize(machine *vm, size_t kept) {
    vm->frame_limit =
        vm->frame + GROWTH < vm->stack + STACK_ROOTS ? vm->frame + GROWTH : vm->stack + STACK_ROOTS;
    gc_range_resize(vm->mutator, &vm->stack_range, kept);
    gc_range_resize(vm->mutator, &vm->stack_range,
                    (size_t)(vm->frame - vm->stack) + 3 * compiled.largest_frame + 2 * GROWTH);
}

void stack_fit_code(machine *vm) {
    const size_t kept = (size_t)(vm->frame - vm->stack) + compiled.largest_frame,
                 length = gc_range_length(vm->mutator, &vm->stack_range);
    resize(vm, kept < length ? kept : length);
}

void stack_start(machine *vm) {
    gc_range_add(vm->mutator, &vm->stack_range, vm->stack, STACK_CAPACITY);
    vm->frame = vm->stack;
    resize(vm, 0);
    set(vm, vm->stack, from_address(underflow));
}

static void clear_dead_registers(machine *vm) {
    for (gc_root *frame = vm->frame; frame != vm->stack;) {
        const instruction *call = to_address(get(vm, frame)) - 1;
        frame -= call->a;
        for (uint32_t rest = call->dead; rest; rest &= rest - 1) {
            gc_root *dead = &frame[__builtin_ctz(rest)];
            if (gc_is_reference(get(vm, dead))) set(vm, dead, gc_null());
        }
    }
}

void stack_sweep(machine *vm, size_t in_use) {
    const size_t depth = (size_t)(vm->frame - vm->stack);
    clear_dead_registers(vm);
    for (own_root each = 0; each < ROOT_OLDER_FRAMES; each++) set(vm, &vm->own[each], gc_null());
    resize(vm, depth + in_use);
    vm->calls_until_sweep = (ptrdiff_t)(CALLS_BETWEEN_SWEEPS + 2 * depth + compiled.largest_frame);
    gc_poll(vm->mutator);
}

static gc_value new_over_older_frames(machine *vm, size_t registers, object_tag tag) {
    const gc_value made = allocate(vm, gc_array(FIRST_REGISTER + registers), tag);
    gc_init(vm->mutator, made, OLDER_FRAMES, get(vm, &vm->own[ROOT_OLDER_FRAMES]));
    gc_init(vm->mutator, made, OLDER_TOP, gc_from_int((intptr_t)vm->older_top));
    return made;
}

static void spill(machine *vm, size_t in_use) {
    const size_t depth = (size_t)(vm->frame - vm->stack);
    if (depth == 0) return;
    clear_dead_registers(vm);
    const gc_value frames = new_over_older_frames(vm, depth + 1, TAG_FRAMES);
    for (size_t i = 0; i <= depth; i++)
        gc_init(vm->mutator, frames, FIRST_REGISTER + i, get(vm, &vm->stack[i]));
    set(vm, &vm->own[ROOT_OLDER_FRAMES], frames);
    vm->older_top = FIRST_REGISTER + depth;
    for (size_t i = CLOSURE_REGISTER; i < in_use; i++) set(vm, &vm->stack[i], get(vm, &vm->frame[i]));
    vm->frame = vm->stack;
}

void stack_make_room(machine *vm, size_t in_use) {
    if (vm->frame > vm->stack + STACK_ROOTS) spill(vm, in_use);
    resize(vm, (size_t)(vm->frame - vm->stack) + in_use);
}

gc_value stack_capture(machine *vm, size_t in_use) {
    spill(vm, in_use);
    return new_over_older_frames(vm, 0, TAG_CONTINUATION);
}

/* Makes what lies under `holder` the older frames. */
static void step_under(machine *vm, gc_value holder) {
    vm->older_top = (size_t)gc_to_int(gc_load(vm->mutator, holder, OLDER_TOP));
    set(vm, &vm->own[ROOT_OLDER_FRAMES], gc_load(vm->mutator, holder, OLDER_FRAMES));
}

const instruction *stack_resume(machine *vm, gc_value continuation, gc_value result) {
    set(vm, vm->stack, result);
    step_under(vm, continuation);
    return stack_underflow(vm);
}

static const instruction *call_at(machine *vm, gc_value frames, size_t slot) {
    return to_address(gc_load(vm->mutator, frames, slot)) - 1;
}

const instruction *stack_underflow(machine *vm) {
    const gc_value frames = get(vm, &vm->own[ROOT_OLDER_FRAMES]);
    const size_t top = vm->older_top;
    const instruction *call = call_at(vm, frames, top);
    size_t bottom = top - call->a;
    while (bottom > FIRST_REGISTER && top - bottom < RETURNED_REGISTERS)
        bottom -= call_at(vm, frames, bottom)->a;
    /* The range always has room for GROWTH registers and three frames. */
    set(vm, &vm->stack[top - bottom], get(vm, vm->stack));
    set(vm, vm->stack, from_address(underflow));
    for (size_t i = 1; i < top - bottom; i++)
        set(vm, &vm->stack[i], gc_load(vm->mutator, frames, bottom + i));
    vm->frame = vm->stack + (top - bottom) - call->a;
    vm->older_top = bottom;
    if (bottom == FIRST_REGISTER) step_under(vm, frames);
    return call + 1;
}

const instruction *stack_find_call(machine *vm, bool (*is_sought)(const instruction *call)) {
    const instruction *call;
    for (const gc_root *frame = vm->frame; frame != vm->stack; frame -= call->a)
        if (is_sought(call = to_address(get(vm, frame)) - 1)) return call;
    size_t top = vm->older_top;
    for (gc_value frames = get(vm, &vm->own[ROOT_OLDER_FRAMES]); !gc_is_null(frames);
         frames = gc_load(vm->mutator, frames, OLDER_FRAMES)) {
        for (; top > FIRST_REGISTER; top -= call->a)
            if (is_sought(call = call_at(vm, frames, top))) return call;
        top = (size_t)gc_to_int(gc_load(vm->mutator, frames, OLDER_TOP));
    }
    return NULL;
}
