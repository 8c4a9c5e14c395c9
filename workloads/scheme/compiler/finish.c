/* Until the end, a jump here holds the index of its target. Only OP_LOOP jumps backwards. */
#include "workloads/scheme/compiler/passes.h"

enum { NOTED_REGISTERS = 32 };

static bool does(const instruction *self, operand_use use) {
    return (opcode_uses[self->op] & use) != 0;
}

static void follow_jumps(draft *self) {
    instruction *code = self->code.items;
    for (size_t i = self->code.count; i-- > 0;) {
        if (!does(&code[i], JUMPS)) continue;
        const size_t to = self->labels.items[code[i].jump];
        code[i].jump =
            to > i && to < self->code.count && code[to].op == OP_JUMP ? code[to].jump : (int32_t)to;
    }
}

static bool *find_reachable(const draft *self) {
    bool *is_reached = NEW_ARRAY(bool, self->code.count + 1);
    size_t *pending = NEW_ARRAY(size_t, self->code.count + 1), count = 1;
    while (count) {
        for (size_t i = pending[--count]; !is_reached[i]; i++) {
            is_reached[i] = true;
            if (does(&self->code.items[i], JUMPS)) pending[count++] = (size_t)self->code.items[i].jump;
            if (does(&self->code.items[i], STOPS)) break;
        }
    }
    return is_reached;
}

static void compact(draft *self, const bool *is_kept) {
    int32_t *moved_to = NEW_ARRAY(int32_t, self->code.count);
    size_t count = 0;
    for (size_t i = 0; i < self->code.count; i++) {
        moved_to[i] = (int32_t)count;
        self->code.items[count] = self->code.items[i];
        self->sites.items[count] = self->sites.items[i];
        count += is_kept[i];
    }
    self->code.count = count;
    for (instruction *each = self->code.items; each < self->code.items + count; each++)
        if (does(each, JUMPS)) each->jump = moved_to[each->jump];
}

static bool *find_targets(const draft *self) {
    bool *is_target = NEW_ARRAY(bool, self->code.count);
    for (size_t i = 0; i < self->code.count; i++)
        if (does(&self->code.items[i], JUMPS)) is_target[self->code.items[i].jump] = true;
    return is_target;
}

/* A test that only skips a jump is turned round, and a jump to the next instruction is dropped. */
static void drop_jumps(draft *self) {
    const bool *is_target = find_targets(self);
    bool *is_kept = NEW_ARRAY(bool, self->code.count);
    for (size_t i = 0; i < self->code.count; i++) {
        instruction *each = &self->code.items[i];
        is_kept[i] = each->op != OP_JUMP || (size_t)each->jump != i + 1;
        if (each->op < OP_SAME || (size_t)each->jump != i + 2 || each[1].op != OP_JUMP || is_target[i + 1])
            continue;
        each->op = (uint16_t)(OP_SAME + ((each->op - OP_SAME) ^ 1));
        each->jump = each[1].jump;
        i++;
    }
    compact(self, is_kept);
}

static uint32_t below(unsigned end) {
    return end >= NOTED_REGISTERS ? UINT32_MAX : (UINT32_C(1) << end) - 1;
}

static uint32_t row(unsigned first, unsigned count) {
    return below(first + count) & ~below(first);
}

static uint32_t live_before(const instruction *self, uint32_t live) {
    if (does(self, WRITES_A)) live &= ~row(self->a, 1);
    if (does(self, READS_A)) live |= row(self->a, 1);
    if (does(self, READS_B)) live |= row(self->b, 1);
    if (does(self, READS_C)) live |= row(self->c, 1);
    if (does(self, READS_ROW)) live |= row(self->b, self->c);
    if (does(self, READS_CLOSURE)) live |= row(CLOSURE_REGISTER, 1);
    if (does(self, READS_ARGUMENTS)) live |= row(self->a + FIRST_ARGUMENT, self->b);
    return live;
}

/* So that a frame keeps alive only what it will still use. */
static void note_dead_registers(draft *self) {
    uint32_t *live = NEW_ARRAY(uint32_t, self->code.count + 1);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = self->code.count; i-- > 0;) {
            instruction *each = &self->code.items[i];
            const uint32_t after =
                (does(each, STOPS) ? 0 : live[i + 1]) | (does(each, JUMPS) ? live[each->jump] : 0);
            if (does(each, NOTES_DEAD)) each->dead = ~after & below(each->a) & ~below(CLOSURE_REGISTER);
            has_changed |= live[i] != live_before(each, after);
            live[i] = live_before(each, after);
        }
    }
}

static void join_moves(draft *self) {
    const bool *is_target = find_targets(self);
    bool *is_kept = NEW_ARRAY(bool, self->code.count);
    for (size_t i = 0; i < self->code.count; i++) {
        instruction *each = &self->code.items[i];
        is_kept[i] = true;
        if (each->op != OP_MOVE || each[1].op != OP_MOVE || is_target[i + 1]) continue;
        *each = (instruction){OP_MOVE_TWO, each->a, each->b, each[1].a, .immediate = each[1].b};
        i++;
    }
    compact(self, is_kept);
}

void finish_draft(draft *self) {
    follow_jumps(self);
    compact(self, find_reachable(self));
    drop_jumps(self);
    note_dead_registers(self);
    join_moves(self);
    for (size_t i = 0; i < self->code.count; i++) {
        instruction *each = &self->code.items[i];
        if (does(each, JUMPS)) each->jump = (each->jump - (int32_t)i) * (int32_t)sizeof *each;
    }
}
