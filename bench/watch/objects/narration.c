#include "bench/watch/objects/narration.h"

#include "bench/support/units.h"
#include "bench/watch/movie.h"

#include <string.h>

typedef struct story {
    FILE *stream;
    const script *plan;
    gc_abilities abilities;
    const scene *before, *now;
} story;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `number` is declared here. */
#define EACH_NUMBER(number) for (object_number number = 1; number <= SCRIPT_MAX_OBJECTS; number++)

static const char *name_of(const story *self, object_number number) {
    return self->plan->objects[number].name;
}

static bool is_one(object_set set) {
    return !(set & (set - 1));
}

/* " OPENING object 1 ONE." or " OPENING objects 1, 2 and 3 MANY."; nothing for an empty set. A long list is
 * cut short, as the picture shows the rest. */
static void tell_set(const story *self, const char *opening, object_set set, const char *one,
                     const char *many) {
    enum { MOST_NAMED = 5 };
    if (!set) return;
    fprintf(self->stream, " %sbject%s ", opening, is_one(set) ? "" : "s");
    object_set left = set;
    EACH_NUMBER(number) {
        if (!(left & object_set_of(number))) continue;
        left &= ~object_set_of(number);
        fputs(name_of(self, number), self->stream);
        if (__builtin_popcountll(set & ~left) == MOST_NAMED && !is_one(left)) {
            fprintf(self->stream, " and %d more", __builtin_popcountll(left));
            break;
        }
        fputs(!left ? "" : is_one(left) ? " and " : ", ", self->stream);
    }
    fprintf(self->stream, "%s.", is_one(set) ? one : many);
}

static object_set held_in(const scene *seen) {
    object_set held = 0;
    for (size_t i = 0; i < seen->object_count; i++) held |= object_set_of(seen->objects[i].number);
    return held;
}

static object_set coloured(const scene *seen, object_colour colour) {
    object_set found = 0;
    for (const scene_object *each = seen->objects; each < seen->objects + seen->object_count; each++)
        if (each->colour == colour && !each->forwarding) found |= object_set_of(each->number);
    return found;
}

static object_set moved(const story *self) {
    object_set found = 0;
    EACH_NUMBER(number) {
        const scene_object *before = scene_find(self->before, number), *now = scene_find(self->now, number);
        if (before && now && before->address != now->address) found |= object_set_of(number);
    }
    return found;
}

static object_set reclaimed(const story *self) {
    return held_in(self->before) & ~held_in(self->now);
}

/* Live objects that a barrier has shaded, and to which the marker has no path of its own. */
static object_set owed_to_barrier(const scene *seen) {
    const object_set grey = coloured(seen, COLOUR_GREY), unscanned = grey | coloured(seen, COLOUR_WHITE);
    const scene_object *const end = seen->objects + seen->object_count;
    object_set shaded = 0, found = 0;
    for (const scene_object *each = seen->objects; each < end; each++) {
        if (each->is_shaded_by_barrier) shaded |= grey & object_set_of(each->number);
        if (each->roots) found |= object_set_of(each->number);
    }
    found |= grey & ~shaded;
    for (object_set followed = 0; followed != found;) {
        followed = found;
        for (const scene_object *each = seen->objects; each < end; each++)
            for (size_t i = 0; followed & unscanned & object_set_of(each->number) && i < SCRIPT_MAX_SLOTS;
                 i++) {
                const scene_object *target = scene_at(seen, each->slots[i]);
                if (target) found |= object_set_of(target->number);
            }
    }
    return shaded & seen->live & ~found;
}

static void tell_counts(const story *self) {
    EACH_NUMBER(number) {
        const scene_object *before = scene_find(self->before, number), *now = scene_find(self->now, number);
        if (before && now && before->count != now->count)
            fprintf(self->stream, " The count of %s %s to %u.", name_of(self, number),
                    now->count > before->count ? "rises" : "falls", now->count);
    }
}

static void tell_operation(const story *self, const operation *done) {
    FILE *stream = self->stream;
    const char *name = name_of(self, done->object);
    const scene_object *object = scene_find(self->now, done->object);
    if (done->kind == OPERATION_ALLOCATE)
        fprintf(stream, " Object %s is allocated%s, and a root holds it.", name,
                object && object->colour == COLOUR_BLACK ? ", black as marking is under way" : "");
    else if (done->kind == OPERATION_STORE && done->target)
        fprintf(stream, " The program points slot %zu of object %s at object %s.", done->slot, name,
                name_of(self, done->target));
    else if (done->kind == OPERATION_STORE)
        fprintf(stream, " The program clears slot %zu of object %s.", done->slot, name);
    else if (done->kind == OPERATION_FREE)
        fprintf(stream, " Object %s dies, so every reference to it is cleared.", name);
    else
        fprintf(stream, " Object %s %s a root.", name, done->kind == OPERATION_ROOT ? "gains" : "loses");
}

static void tell_consequences(const story *self, const operation *done) {
    const scene *before = self->before, *now = self->now;
    tell_counts(self);
    const scene_object *born = done->kind == OPERATION_ALLOCATE ? scene_find(now, done->object) : NULL;
    if (born && self->abilities.counts_references && !born->count)
        fputs(" Its count stays 0, as references are counted only in pauses.", self->stream);
    tell_set(self, "The barrier shades o", coloured(now, COLOUR_GREY) & ~coloured(before, COLOUR_GREY),
             " grey", " grey");
    tell_set(self, "Without the barrier, the marker would now miss live o",
             owed_to_barrier(now) & ~owed_to_barrier(before), "", "");
    if (done->kind == OPERATION_STORE && coloured(now, COLOUR_BLACK) & object_set_of(done->object) &&
        coloured(now, COLOUR_WHITE) & object_set_of(done->target))
        fprintf(self->stream, " Black now points at white, and the marker will not scan %s again.",
                name_of(self, done->object));
    if (self->abilities.needs_frees)
        tell_set(self, "The program frees o", reclaimed(self), " by hand", " by hand");
    else
        tell_set(self, "O", reclaimed(self), " has no reference left, and is freed at once",
                 " have no references left, and are freed at once");
    const object_set garbage = before->live & ~now->live & held_in(now);
    if (self->abilities.counts_references && !self->abilities.generational)
        tell_set(self, "No root reaches o", garbage, ", but its count is not zero, so it stays",
                 ", but their counts are not zero, so they stay");
    else
        tell_set(self, "No root reaches o", garbage, " any more: it is garbage",
                 " any more: they are garbage");
}

/* Those whose copy was made in the scene before are told of there. */
static void tell_forwarded_slots(const story *self) {
    const scene *before = self->before;
    for (const scene_object *old = before->objects; old < before->objects + before->object_count; old++) {
        const scene_object *owner = scene_at(self->now, old->address);
        for (size_t i = 0; owner && !owner->forwarding && i < SCRIPT_MAX_SLOTS; i++) {
            const scene_object *target = scene_at(before, old->slots[i]);
            if (!target || !target->forwarding || owner->slots[i] != target->forwarding ||
                (before->kind == SCENE_MOVED && before->subject == target->number))
                continue;
            fprintf(self->stream,
                    " Object %s was copied already, so slot %zu of %s followed its forwarding pointer.",
                    name_of(self, target->number), self->plan->objects[owner->number].drawn[i],
                    name_of(self, owner->number));
        }
    }
}

/* The first object of that colour which points at the subject, as that was before it was reached. */
static const scene_object *holder_of(const story *self, const scene_object *subject, object_colour colour) {
    const scene *seen = self->now;
    for (const scene_object *each = seen->objects; each < seen->objects + seen->object_count; each++)
        for (size_t i = 0; each->colour == colour && !each->forwarding && i < SCRIPT_MAX_SLOTS; i++)
            if (each->slots[i] == subject->address) return each;
    return NULL;
}

static void tell_reaching(const story *self) {
    const scene_object *was = scene_find(self->before, self->now->subject);
    const scene_object *scanned = was ? holder_of(self, was, COLOUR_SCANNING) : NULL,
                       *old = was && self->abilities.generational ? holder_of(self, was, COLOUR_BLACK) : NULL;
    fprintf(self->stream, " Object %s is reached", name_of(self, self->now->subject));
    if (scanned)
        fprintf(self->stream, " from %s", name_of(self, scanned->number));
    else if (was && was->roots)
        fputs(" from a root", self->stream);
    else if (old)
        fprintf(self->stream, " from %sold object %s, through the remembered set",
                self->now->live & object_set_of(old->number) ? "" : "dead ", name_of(self, old->number));
    fputc(',', self->stream);
}

static void tell_move(const story *self) {
    const scene_object *copy = scene_find(self->now, self->now->subject);
    if (!copy) {
        tell_set(self, "O", moved(self), " slides down", " slide down");
        tell_set(self, "That overwrites dead o", reclaimed(self), "", "");
        return;
    }
    tell_reaching(self);
    fprintf(self->stream, " and is copied. It leaves a forwarding pointer, and the copy is grey.");
}

static void tell_pause_end(const story *self) {
    const scene *now = self->now;
    const bool goes_on =
        coloured(now, COLOUR_WHITE) | coloured(now, COLOUR_GREY) | coloured(now, COLOUR_BLACK);
    fprintf(self->stream, " The %s ends%s.", movie_pause_name(now->cause),
            goes_on ? ", and the program runs on with marking unfinished" : "");
    tell_set(self, "O", moved(self), " has moved", " have moved");
    movie_tell_of_flip(self->stream, &self->before->spaces, &now->spaces);
    if (self->abilities.counts_references) tell_counts(self);
    tell_set(self, "O", reclaimed(self), " is reclaimed", " are reclaimed");
    if (now->ends_collection && !reclaimed(self) && !moved(self) && now->cause == GC_CAUSE_SWEEP)
        fputs(" That completes the cycle.", self->stream);
    if (now->ends_collection)
        tell_set(self, "Dead o", held_in(now) & ~now->live, " is still held", " are still held");
}

static void tell_request(const story *self) {
    if (self->before->kind == SCENE_PAUSE_ENDS && self->before->operation == self->now->operation) return;
    fputs(" A collection is asked for, and the collector has nothing to do.", self->stream);
    tell_set(self, "Dead o", held_in(self->now) & ~self->now->live, " is leaked", " are leaked");
}

static void tell(const story *self) {
    FILE *stream = self->stream;
    const scene *now = self->now;
    const operation *current = &self->plan->operations[now->operation ? now->operation - 1 : 0];
    const char *subject = name_of(self, now->subject);
    tell_forwarded_slots(self);
    if (self->before->kind == SCENE_TRACED && (now->kind == SCENE_SHADED || now->kind == SCENE_SCANS)) {
        tell_set(self, "O", reclaimed(self), " is reclaimed", " are reclaimed");
        fputs(" A second pass begins.", stream);
    }
    switch (now->kind) {
    case SCENE_START:
        fputs(" The heap is empty.", stream);
        break;
    case SCENE_DONE:
        if (current->kind == OPERATION_COLLECT || current->kind == OPERATION_STEP) {
            tell_request(self);
            break;
        }
        tell_operation(self, current);
        tell_consequences(self, current);
        break;
    case SCENE_FULL:
    case SCENE_OUT_OF_MEMORY:
        fprintf(stream, " %s: object %s does not fit in the heap of %s.",
                now->kind == SCENE_FULL ? "The heap is full" : "Out of memory",
                name_of(self, current->object), units_bytes(self->plan->heap_bytes).text);
        break;
    case SCENE_PAUSE_BEGINS:
        fprintf(stream, " The program stops for a %s.", movie_pause_name(now->cause));
        break;
    case SCENE_SHADED:
        tell_reaching(self);
        fputs(" and turns grey: it is marked, and waits to be scanned.", stream);
        break;
    case SCENE_SCANS:
        fprintf(stream, " The collector scans the slots of object %s, which will then be black.", subject);
        break;
    case SCENE_MOVED:
        tell_move(self);
        break;
    case SCENE_TRACED:
        fputs(" Nothing is grey, so tracing is over.", stream);
        tell_set(self, "The collector is at fault: o", coloured(now, COLOUR_WHITE) & now->live,
                 " is reachable and still white", " are reachable and still white");
        tell_set(self, "O", coloured(now, COLOUR_WHITE) & ~now->live, " is still white, so it is garbage",
                 " are still white, so they are garbage");
        break;
    case SCENE_PAUSE_ENDS:
        tell_pause_end(self);
        break;
    }
}

char *narrate(const script *plan, gc_abilities abilities, const scene *before, const scene *now) {
    draft sentences;
    tell(&(story){draft_open(&sentences), plan, abilities, before, now});
    char *text = draft_close(&sentences), *trimmed = *text ? text_copy(text + 1) : NULL;
    free(text);
    return trimmed;
}
