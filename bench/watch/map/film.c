#include "bench/watch/map/film.h"

#include "bench/worker/exchange.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

bool film_create(film *self, gc_film_order order, gc_error *error) {
    self->cell_bytes = order.cell_bytes;
    return scratch_open(&self->file, error) &&
           exchange_write(self->file.descriptor, &order, sizeof order, 0, error);
}

bool film_load(film *self, gc_error *error) {
    const size_t size = (size_t)lseek(self->file.descriptor, 0, SEEK_END);
    const char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, self->file.descriptor, 0);
    if (bytes == MAP_FAILED)
        return GC_FAIL(error, GC_ERROR_SYSTEM, "cannot read the frames: %s", strerror(errno));
    self->bytes = bytes;
    self->size = size;
    return true;
}

bool film_next(const film *self, film_entry *entry) {
    const size_t start = entry->end ? entry->end : sizeof(gc_film_order), left = self->size - start;
    if (left < sizeof(gc_film_pause)) return false;
    const gc_film_pause *pause = (const gc_film_pause *)(self->bytes + start);
    if (pause->kind == GC_FILM_PAUSE) {
        *entry = (film_entry){.pause = pause, .end = start + sizeof *pause};
        return true;
    }
    const gc_film_frame *frame = (const gc_film_frame *)pause;
    if (left < sizeof *frame || frame->cell_count > (left - sizeof *frame) / sizeof(gc_film_cell))
        return false;
    *entry =
        (film_entry){.frame = frame, .end = start + sizeof *frame + frame->cell_count * sizeof(gc_film_cell)};
    return true;
}

void film_close(film *self) {
    if (self->bytes) munmap((void *)(uintptr_t)self->bytes, self->size);
    scratch_close(&self->file);
    timeline_free(&self->timed);
}

static const gc_pause *next_pause(const film *self, film_entry *entry) {
    while (film_next(self, entry))
        if (entry->pause) return &entry->pause->pause;
    return NULL;
}

/* The program decides when counts cascade, so both builds have the same cascades. They reuse the freed cells
 * differently, which changes the number of blocks in use a little. */
static bool is_same_use(gc_cause cause, uint64_t a, uint64_t b) {
    enum { FEW_BLOCKS_BYTES = 256 << 10, SHARE = 16 };
    const uint64_t slack = cause == GC_CAUSE_CASCADE ? FEW_BLOCKS_BYTES + a / SHARE : 0;
    return (a > b ? a - b : b - a) <= slack;
}

static bool is_alike(const gc_pause *filmed, const timeline_pause *timed) {
    return filmed && filmed->cause == timed->cause &&
           is_same_use(filmed->cause, filmed->used_bytes_before, timed->used_bytes_before) &&
           is_same_use(filmed->cause, filmed->used_bytes_after, timed->used_bytes_after);
}

bool film_find_timed_pauses(const film *self, size_t *first) {
    enum { MOST_TRIES = 16 }; /* of those that get far, as each takes time in proportion to the run */
    const timeline *timed = &self->timed;
    if (!timed->wall_ns || timeline_thread_count(timed) > 1) return false;
    film_entry start = {0};
    size_t compared = 0;
    *first = 0;
    do {
        film_entry entry = start;
        size_t alike = 0;
        while (alike < timed->pause_count && is_alike(next_pause(self, &entry), &timed->pauses[alike]))
            alike++;
        if (alike == timed->pause_count) return true;
        compared += alike;
        ++*first;
    } while (compared <= MOST_TRIES * timed->pause_count && next_pause(self, &start));
    return false;
}

void film_keep_shorter_pauses(film *self, const timeline *again) {
    for (size_t i = 0; i < self->timed.pause_count && i < again->pause_count; i++) {
        timeline_pause *kept = &self->timed.pauses[i];
        const timeline_pause *other = &again->pauses[i];
        const gc_pause pause = {.cause = kept->cause,
                                .used_bytes_before = kept->used_bytes_before,
                                .used_bytes_after = kept->used_bytes_after};
        if (!is_alike(&pause, other)) return;
        if (other->length_ns < kept->length_ns) kept->length_ns = other->length_ns;
    }
}
