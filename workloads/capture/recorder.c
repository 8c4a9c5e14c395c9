/* Note [fork]. The recorder takes no lock around fork, so it cannot deadlock with the program's own fork
 * handlers. A child may therefore inherit the arena halfway through a change, and never changes what it has
 * inherited. Its new blocks come from the next allocator or, if it is captured too, from new spans. The
 * kernel itself resets the child's state, which also covers a bare clone.
 *
 * Note [signals]. Handlers call exit and longjmp, which programs get away with because little of their time
 * is spent inside malloc. So signals wait while the recorder scans or waits for gclab. A handler that
 * interrupts another step and allocates is served by the next allocator, and so is all that follows if it
 * jumps out. */
#include "workloads/capture/recorder.h"

#include "workloads/capture/deep_binding.h"
#include "workloads/capture/overhead.h"
#include "workloads/capture/pace.h"
#include "workloads/capture/scan.h"
#include "workloads/capture/sender.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <unistd.h>

/* These are ours, even in a program that defines malloc. */
void *__libc_malloc(size_t size);
void __libc_free(void *block);

enum {
    /* A large block that changes by less than this part of its size is reallocated in place. Otherwise a
     * buffer that grows in small steps would be copied and scanned at each of them. */
    SMALL_STEP_RATIO = 16,
    WARMED_BYTES = 1 << 20,
    WAITING_FREES = 512,
    FIRST_NAP_NS = 50 * 1000,
    LONGEST_NAP_NS = 2000 * 1000,
    REHEARSED_BLOCKS = 64,
    STEPS_PER_REHEARSAL = 16 * 1024,
};

typedef enum recorder_state { RECORDER_UNSTARTED, RECORDER_ON, RECORDER_OFF } recorder_state;

static THREAD_LOCAL struct {
    volatile bool inside;
    bool reached;
    bool rehearsing; /* it holds the lock, and calls in again */
    bool numbered;
    uint32_t number;
} this_thread;

static _Atomic recorder_state first_state;
static _Atomic recorder_state *_Atomic state = &first_state; /* then in a page that fork wipes */

/* No freed block is reused before a scan, so a small one's tag, which is seldom in the cache, can wait. */
typedef struct waiting_free {
    arena_span *span;
    block_place place;
    block_id next_id;
} waiting_free;

static struct {
    _Atomic uint32_t lock;
    block_id last_id;
    uint32_t thread_count;
    scan_pace pace;
    uint64_t unpriced_steps; /* short ones that are not yet in the overhead */
    size_t waiting_count;
    waiting_free waiting[WAITING_FREES];
} recorder;

static bool keep_state_from_children(void) {
    if (state != &first_state) return true;
    void *page = kernel_map(NULL, sizeof first_state, PROT_READ | PROT_WRITE, 0);
    if (!page || !kernel_advise(page, sizeof first_state, MADV_WIPEONFORK)) return false;
    *(recorder_state *)page = RECORDER_OFF;
    state = page;
    return true;
}

static bool start(void) {
    const bool is_forked = state != &first_state;
    if ((is_forked && !lobby) || !sender_attach()) return false;
    channel_findings *findings = &channel->findings;
    if (!keep_state_from_children() || !arena_open()) {
        findings->start_failure = errno;
        return false;
    }
    memset(&recorder, 0, sizeof recorder);
    pace_begin_interval(&recorder.pace, 0, 0);
    this_thread.numbered = false;
    findings->stage = STAGE_RUNNING;
    findings->inherited_bytes = (uint64_t)(arena.own_start - arena.start);
    findings->own_start = (uintptr_t)arena.start;
    findings->own_end = (uintptr_t)arena.mapping_end;
    sender_send(RECORD_PROGRAM, 0, 0, 0);
    if (!is_forked) {
        deep_binding_take_allocator();
        deep_binding_take_mappings();
    }
    return true;
}

LONG_STEP static bool start_and_ask(void) {
    /* The dynamic linker calls before the C library is ready. */
    if (!environ && state == &first_state) return false;
    if (!atomic_compare_exchange_strong(state, &(recorder_state){RECORDER_UNSTARTED}, RECORDER_OFF))
        return false;
    this_thread.inside = true;
    overhead_begin();
    const bool started = start();
    overhead_end();
    if (!started) {
        this_thread.inside = false;
        return false;
    }
    const sigset_t mask = sender_take_signals();
    *state = RECORDER_ON;
    this_thread.inside = false;
    kernel_restore_signals(&mask);
    return true;
}

static SHORT_STEP bool is_on(void) {
    if (this_thread.inside) return false;
    const recorder_state now = *state;
    return __builtin_expect(now == RECORDER_ON, true) || (now == RECORDER_UNSTARTED && start_and_ask());
}

bool recorder_is_on(void) {
    return is_on();
}

bool recorder_owns_process(void) {
    return *state == RECORDER_ON && getpid() == channel->program;
}

static SHORT_STEP bool try_lock(void) {
    return !atomic_exchange_explicit(&recorder.lock, true, memory_order_acquire);
}

/* Nobody wakes a waiter. So threads that allocate all the time take long turns, and neither pass the lock's
 * cache line to and fro nor enter the kernel, at a cost that would be taken for the program's. */
LONG_STEP static void wait_for_lock(void) {
    overhead_begin();
    for (long nap = FIRST_NAP_NS; !try_lock(); nap = nap < LONGEST_NAP_NS / 2 ? 2 * nap : LONGEST_NAP_NS)
        kernel_wait(&recorder.lock, true, nap);
    overhead_end();
}

static SHORT_STEP bool enter(void) {
    if (!is_on()) {
        this_thread.reached = true;
        return false;
    }
    this_thread.inside = true;
    if (!__libc_single_threaded && !try_lock() && !this_thread.rehearsing) wait_for_lock();
    atomic_signal_fence(memory_order_seq_cst);
    if (__builtin_expect(!this_thread.numbered, false)) {
        this_thread.number = recorder.thread_count++;
        this_thread.numbered = true;
    }
    return true;
}

static SHORT_STEP void unlock(void) {
    atomic_store_explicit(&recorder.lock, this_thread.rehearsing, memory_order_release);
    atomic_signal_fence(memory_order_seq_cst);
    this_thread.inside = false;
}

LONG_STEP static void unlock_and_let_signals_go(void) {
    const sigset_t mask = sender_take_signals();
    unlock();
    kernel_restore_signals(&mask);
}

static SHORT_STEP void leave(void) {
    if (__builtin_expect(sender.holds_signals, false))
        unlock_and_let_signals_go();
    else
        unlock();
}

LONG_STEP static void settle_frees(void) {
    overhead_begin();
    const waiting_free *const end = recorder.waiting + recorder.waiting_count;
    for (const waiting_free *each = recorder.waiting; each < end; each++)
        arena_free(each->span, &arena.own_tags[each->place], each->next_id);
    recorder.waiting_count = 0;
    overhead_end();
}

/* Through pointers, as the program calls them. */
static void take_short_steps(void) {
    void *(*volatile allocate)(size_t) = __libc_malloc;
    void (*volatile release_block)(void *) = __libc_free;
    for (int i = 0; i < REHEARSED_BLOCKS; i++) release_block(allocate(MIN_ALIGNMENT));
}

/* Times some short steps that gclab never hears of, after as many to warm the caches that the scan has
 * flushed. Their blocks are gone at the arena_recycle that must follow. */
static void rehearse(void) {
    if (!sender_begin_rehearsal(4 * REHEARSED_BLOCKS)) return;
    const uint64_t steps = recorder.unpriced_steps, missed = channel->findings.missed_allocations;
    const block_id last_id = recorder.last_id;
    recorder.pace.bytes_until_scan = INT64_MAX;
    this_thread.rehearsing = true;
    this_thread.inside = false;
    take_short_steps();
    overhead_rehearse(take_short_steps, 2 * REHEARSED_BLOCKS);
    this_thread.inside = true;
    this_thread.rehearsing = false;
    sender_end_rehearsal();
    settle_frees();
    channel->findings.missed_allocations = missed;
    recorder.last_id = last_id;
    recorder.unpriced_steps = steps;
}

/* Leaves, too: a signal that has waited must find the recorder free. */
LONG_STEP static void scan_and_leave(bool is_last) {
    overhead_begin();
    const sigset_t mask = sender_take_signals();
    settle_frees();
    const size_t scanned_bytes = scan_heap();
    sender_send(RECORD_SCAN, 0, 0, 0);
    if (is_last || recorder.unpriced_steps >= STEPS_PER_REHEARSAL) {
        rehearse();
        overhead_add_short_steps(recorder.unpriced_steps);
        recorder.unpriced_steps = 0;
    }
    arena_recycle();
    pace_begin_interval(&recorder.pace, scanned_bytes, recorder.last_id);
    if (sender.abandoned) *state = RECORDER_OFF;
    overhead_end();
    leave();
    kernel_restore_signals(&mask);
}

/* A scan follows the allocation at which it is due. Before it, the scan could hand a block just freed to that
 * allocation, and `free(p->x); p->x = malloc(n)` would change no word. */
static SHORT_STEP void leave_after_birth(void) {
    if (__builtin_expect(pace_is_due(&recorder.pace), false))
        scan_and_leave(false);
    else
        leave();
}

static SHORT_STEP void send_birth(const arena_slot *slot, size_t size, record_kind kind) {
    recorder.last_id++;
    recorder.unpriced_steps++;
    sender_send(kind, size, arena_place(slot), this_thread.number);
}

static SHORT_STEP void send_death(const arena_slot *slot, record_kind kind) {
    recorder.unpriced_steps++;
    sender_send(kind, 0, arena_place(slot), this_thread.number);
}

/* A large block counts towards the next scan only from the next allocation on. By then it may be gone, and
 * have shown how little of it was touched. */
static void leave_after_large_birth(size_t size) {
    const bool is_due = pace_is_due(&recorder.pace);
    if (is_due) scan_and_leave(false);
    if (is_due && !enter()) return;
    pace_count_block(&recorder.pace, size);
    leave();
}

static arena_slot place(size_t size, size_t alignment) {
    return arena_is_small(size, alignment) ? arena_allocate_small(size, alignment, recorder.last_id + 1)
                                           : arena_allocate_large(size, alignment, recorder.last_id + 1);
}

static void *try_large(size_t size, size_t alignment, record_kind kind) {
    overhead_begin();
    const arena_slot slot = place(size, alignment);
    if (slot.start) send_birth(&slot, size, kind);
    overhead_end();
    return slot.start;
}

/* malloc would hand out the block that was last freed, which is in the cache; ours has waited for a scan. */
static void warm(const char *block, size_t bytes) {
    if (bytes == 0 || bytes > WARMED_BYTES) return;
    overhead_begin();
    for (size_t offset = 0; offset < bytes; offset += LINE_BYTES)
        (void)((const volatile char *)block)[offset];
    overhead_end();
}

LONG_STEP static void *allocate_large(size_t size, size_t alignment, record_kind kind) {
    void *block = try_large(size, alignment, kind);
    if (!block) { /* freed blocks may be in the way */
        scan_and_leave(false);
        if (!enter()) return NULL;
        block = try_large(size, alignment, kind);
    }
    const size_t warm_bytes = block ? pages_dense_bytes(arena_chunk_at((uintptr_t)block)->span) : 0;
    leave_after_large_birth(block ? size : 0);
    if (block) warm(block, warm_bytes);
    return block;
}

void *recorder_allocate(size_t size, size_t alignment, record_kind kind) {
    if (!enter()) return NULL;
    if (!arena_is_small(size, alignment)) return allocate_large(size, alignment, kind);
    const arena_slot slot = arena_allocate_small(size, alignment, recorder.last_id + 1);
    if (slot.start) send_birth(&slot, size, kind);
    pace_count_block(&recorder.pace, size);
    leave_after_birth();
    return slot.start;
}

/* It is scanned now, so that its pages can go. */
LONG_STEP static void release_large(arena_span *span, bool resized) {
    overhead_begin();
    settle_frees();
    arena_free(span, span->tags, recorder.last_id + 1);
    pace_count_untouched(&recorder.pace, span->tags->id, span->used - scan_span(span));
    arena_release_large(span, resized);
    overhead_end();
}

static SHORT_STEP void release(const arena_slot *slot, record_kind kind) {
    send_death(slot, kind);
    if (slot->span->kind == SPAN_LARGE) {
        release_large(slot->span, kind == RECORD_RESIZE);
        return;
    }
    recorder.waiting[recorder.waiting_count++] =
        (waiting_free){slot->span, arena_place(slot), recorder.last_id + 1};
    if (recorder.waiting_count == WAITING_FREES) settle_frees();
}

/* A small block may yet turn out to have been freed before. */
static SHORT_STEP bool find_live(const void *address, arena_slot *slot) {
    arena_span *span = arena_chunk_at((uintptr_t)address)->span;
    if (span < arena.own_spans) return false;
    *slot = arena_slot_in(span, (uintptr_t)address);
    return slot->start == address && (span->kind == SPAN_SMALL || span->live);
}

void recorder_free(void *address) {
    if (!enter()) return;
    arena_slot slot;
    if (find_live(address, &slot))
        release(&slot, RECORD_FREE);
    else if ((char *)address >= arena.own_start)
        channel->findings.bad_frees++;
    leave();
}

static bool renew(const arena_slot *slot, size_t size) {
    const arena_span *span = slot->span;
    const size_t step = size < span->used ? span->used - size : size - span->used;
    if (span->kind != SPAN_LARGE || span->altered || size >= span->capacity ||
        step >= size / SMALL_STEP_RATIO)
        return false;
    send_death(slot, RECORD_RESIZE);
    send_birth(slot, size, RECORD_ALLOCATE);
    arena_renew(slot->span, size, recorder.last_id);
    recorder.pace.bytes_until_scan -= (int64_t)step;
    return true;
}

static void *move(const arena_slot *slot, size_t size) {
    const size_t old_size = arena_block_size(slot), kept = size < old_size ? size : old_size;
    const bool is_long = slot->span->kind == SPAN_LARGE || !arena_is_small(size, MIN_ALIGNMENT);
    if (is_long) overhead_begin();
    const arena_slot moved = place(size, MIN_ALIGNMENT);
    if (moved.start) {
        if (slot->span->kind == SPAN_LARGE)
            pages_copy(slot->span, kept, moved.start);
        else
            overhead_copy(moved.start, slot->start, kept);
        release(slot, RECORD_RESIZE);
        send_birth(&moved, size, RECORD_ALLOCATE);
        pace_count_block(&recorder.pace, size);
    }
    if (is_long) overhead_end();
    return moved.start;
}

void *recorder_reallocate(void *address, size_t size) {
    if (!enter()) return NULL;
    arena_slot slot;
    void *result = NULL;
    if (find_live(address, &slot)) result = renew(&slot, size) ? address : move(&slot, size);
    leave_after_birth();
    return result;
}

void recorder_scan(void) {
    if (this_thread.inside) channel->findings.left_in_handler = true;
    if (enter()) scan_and_leave(true);
}

void recorder_note_pages(uintptr_t address, size_t bytes, page_change change) {
    if (!enter()) return;
    pages_note_change(address, bytes, change);
    leave();
}

bool recorder_is_reached_by(void *(*allocate)(size_t), void (*release_probe)(void *)) {
    this_thread.inside = true;
    this_thread.reached = false;
    release_probe(allocate(1));
    this_thread.inside = false;
    return this_thread.reached;
}
