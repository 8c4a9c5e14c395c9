#include "workloads/replay/interpreter/model.h"

#include <string.h>
#include <sys/mman.h>

bool replay_model_open(replay_model *model, const replay_header *header) {
    const size_t entries = header->last_entry + 1;
    /* The room beyond the live slots pays for each copying, which goes through all entries. */
    *model = (replay_model){.register_count = REPLAY_ROOT_REGISTERS + header->heap_registers,
                            .space_slots = header->most_live_slots * 3 / 2 + entries};
    model->mapping_bytes = entries * sizeof(model_object) +
                           (model->register_count + 2 * model->space_slots) * sizeof(model_reference);
    void *mapping =
        mmap(NULL, model->mapping_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return false;
    model->objects = mapping;
    model->registers = (model_reference *)(model->objects + entries);
    model->space = model->registers + model->register_count;
    model->spare_space = model->space + model->space_slots;
    return true;
}

void replay_model_close(replay_model *model) {
    if (model->objects) munmap(model->objects, model->mapping_bytes);
    *model = (replay_model){0};
}

void replay_model_begin_piece(replay_model *model, const replay_piece *piece) {
    model->next = piece->code;
    model->next_free = piece->frees;
}

static model_reference *claim_slots(replay_model *model, size_t count) {
    model->used_slots += count;
    return model->space + model->used_slots - count;
}

static void copy_live_slots(replay_model *model) {
    model_reference *const full = model->space;
    model->space = model->spare_space;
    model->spare_space = full;
    model->used_slots = 0;
    for (replay_entry entry = 1; entry <= model->last_entry; entry++) {
        model_object *object = &model->objects[entry];
        if (object->number != 0)
            object->slots = memcpy(claim_slots(model, object->slot_count), object->slots,
                                   object->slot_count * sizeof *object->slots);
    }
}

static model_reference make_object(replay_model *model, gc_layout layout) {
    if (layout.values > model->space_slots - model->used_slots) copy_live_slots(model);
    const replay_entry entry = model->vacant != REPLAY_NO_ENTRY ? model->vacant : ++model->last_entry;
    model->vacant = model->objects[entry].next_vacant;
    model->objects[entry] = (model_object){
        .number = ++model->births,
        .slot_count = (uint32_t)layout.values,
        .payload_bytes = layout.bytes,
        .slots = memset(claim_slots(model, layout.values), 0, layout.values * sizeof(model_reference))};
    model->live_objects++;
    model->live_bytes += gc_layout_standard_bytes(layout);
    return (model_reference){entry, model->births};
}

static void free_object(replay_model *model, replay_entry entry) {
    model_object *object = &model->objects[entry];
    object->number = 0;
    object->next_vacant = model->vacant;
    model->vacant = entry;
    model->live_objects--;
    model->live_bytes -= gc_layout_standard_bytes(gc_mixed(object->slot_count, object->payload_bytes));
}

static void run_operation(replay_model *model) {
    const replay_word word = *model->next++;
    const replay_opcode opcode = replay_opcode_of(word);
    model_reference *a = &model->registers[replay_a(word)], *heap = model->registers + REPLAY_ROOT_REGISTERS;
    const model_reference b = model->registers[replay_b(word)], null = {0};
    if (opcode == REPLAY_NEW) {
        *a = make_object(model, replay_layout(word, &model->next));
        return;
    }
    const uint32_t n =
        replay_n(word, replay_has_b(opcode) ? REPLAY_N_AFTER_B : REPLAY_N_AFTER_A, &model->next);
    if (opcode == REPLAY_LOAD) *a = model->objects[b.entry].slots[n];
    if (opcode == REPLAY_STORE || opcode == REPLAY_INIT) model->objects[a->entry].slots[n] = b;
    if (opcode == REPLAY_STORE_NULL) model->objects[a->entry].slots[n] = null;
    if (opcode == REPLAY_CLEAR || opcode == REPLAY_READ_CLEAR) *a = null;
    if (opcode == REPLAY_SPILL) heap[n] = *a;
    if (opcode == REPLAY_RELOAD || opcode == REPLAY_TAKE) *a = heap[n];
    if (opcode == REPLAY_TAKE) heap[n] = null;
    for (uint32_t i = 0; opcode == REPLAY_FREE && i < n; i++) free_object(model, *model->next_free++);
}

void replay_model_run_to(replay_model *model, const replay_word *operation) {
    while (model->next < operation) run_operation(model);
}
