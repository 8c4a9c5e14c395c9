/* Watches the program's own dealings with the kernel's memory: how much it takes without malloc, which
 * betrays an allocator of its own, and which blocks it protects or maps over, which a scan must not read. */
#include "workloads/capture/deep_binding.h"
#include "workloads/capture/recorder.h"
#include "workloads/capture/sender.h"

#include <dlfcn.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    LEAST_POOL_BYTES = 64 << 10, /* CPython maps and unmaps smaller pieces for its frames */
    ADVICE_GUARD = 102,          /* MADV_GUARD_INSTALL, of Linux 6.13 */
};

void *__sbrk(intptr_t increment);

typedef struct page_effect {
    uintptr_t address;
    size_t bytes; /* 0 if the call changes no page's access */
    page_change change;
} page_effect;

static page_effect effect_of(long number, const long *arguments) {
    const page_change by_protection = arguments[2] & PROT_READ ? PAGES_READABLE : PAGES_UNREADABLE;
    page_effect effect = {(uintptr_t)arguments[0], (size_t)arguments[1], PAGES_SEALED};
    if (number == SYS_mprotect || (number == SYS_pkey_mprotect && (int)arguments[3] <= 0))
        effect.change = by_protection;
    else if (number == SYS_mmap && arguments[3] & MAP_FIXED)
        effect.change = arguments[3] & MAP_ANONYMOUS ? by_protection : PAGES_SEALED;
    else if (number == SYS_mremap && arguments[3] & MREMAP_FIXED && arena_contains((uintptr_t)arguments[4]))
        effect = (page_effect){(uintptr_t)arguments[4], (size_t)arguments[2], PAGES_SEALED};
    else if (number != SYS_pkey_mprotect && number != SYS_munmap && number != SYS_mremap &&
             !(number == SYS_madvise && (int)arguments[2] == ADVICE_GUARD))
        effect.bytes = 0;
    if (!arena_contains(effect.address)) effect.bytes = 0;
    return effect;
}

/* Writable memory that a call takes at once, or from the addresses that this thread last reserved. */
static size_t pool_bytes(long number, const long *arguments, long result) {
    static THREAD_LOCAL struct {
        uintptr_t start;
        size_t bytes, untaken;
    } reserved;
    const size_t bytes = (size_t)arguments[1];
    const bool maps =
        number == SYS_mmap && (arguments[3] & (MAP_ANONYMOUS | MAP_SHARED | MAP_STACK)) == MAP_ANONYMOUS;
    const bool maps_anew = maps && !(arguments[3] & MAP_FIXED);
    if (!(maps || number == SYS_mprotect) || bytes < LEAST_POOL_BYTES) return 0;
    if (maps_anew && (int)arguments[2] == PROT_NONE) {
        reserved.start = (uintptr_t)result;
        reserved.bytes = reserved.untaken = bytes;
    }
    if ((int)arguments[2] != (PROT_READ | PROT_WRITE)) return 0;
    if (maps_anew) return bytes;
    if ((uintptr_t)arguments[0] - reserved.start >= reserved.bytes || bytes > reserved.untaken) return 0;
    reserved.untaken -= bytes;
    return bytes;
}

/* Another thread may scan at any time, so pages count as unreadable from before the call that makes them so,
 * until after the one that undoes it. */
static long watched_call(long number, long a, long b, long c, long d, long e, long f) {
    const long arguments[] = {a, b, c, d, e, f};
    const page_effect effect = effect_of(number, arguments);
    if (effect.bytes)
        recorder_note_pages(effect.address, effect.bytes,
                            effect.change == PAGES_SEALED ? PAGES_SEALED : PAGES_UNREADABLE);
    const long result = kernel_call(number, a, b, c, d, e, f);
    if (result == -1) return result;
    if (effect.bytes && effect.change == PAGES_READABLE)
        recorder_note_pages(effect.address, effect.bytes, PAGES_READABLE);
    const size_t taken = pool_bytes(number, arguments, result);
    if (taken && recorder_is_on()) channel->findings.mapped_bytes += taken;
    return result;
}

/* The C library's headers give the parameters reserved names. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORTED void *mmap(void *address, size_t bytes, int protection, int flags, int descriptor, off_t offset) {
    return (void *)watched_call(SYS_mmap, (long)address, (long)bytes, protection, flags, descriptor, offset);
}

EXPORTED void *mmap64(void *address, size_t bytes, int protection, int flags, int descriptor, off_t offset)
    __attribute__((alias("mmap")));

EXPORTED int munmap(void *address, size_t bytes) {
    return (int)watched_call(SYS_munmap, (long)address, (long)bytes, 0, 0, 0, 0);
}

EXPORTED void *mremap(void *address, size_t bytes, size_t new_bytes, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    void *destination = flags & ~MREMAP_MAYMOVE ? va_arg(rest, void *) : NULL;
    va_end(rest);
    return (void *)watched_call(SYS_mremap, (long)address, (long)bytes, (long)new_bytes, flags,
                                (long)destination, 0);
}

EXPORTED int mprotect(void *address, size_t bytes, int protection) {
    return (int)watched_call(SYS_mprotect, (long)address, (long)bytes, protection, 0, 0, 0);
}

EXPORTED int pkey_mprotect(void *address, size_t bytes, int protection, int key) {
    /* As in the C library, which thereby serves machines that have no keys. */
    return (int)watched_call(key == -1 ? SYS_mprotect : SYS_pkey_mprotect, (long)address, (long)bytes,
                             protection, key, 0, 0);
}

EXPORTED int madvise(void *address, size_t bytes, int advice) {
    return (int)watched_call(SYS_madvise, (long)address, (long)bytes, advice, 0, 0, 0);
}

EXPORTED long syscall(long number, ...) {
    long arguments[6];
    va_list rest;
    va_start(rest, number);
    for (size_t i = 0; i < 6; i++) arguments[i] = va_arg(rest, long);
    va_end(rest);
    return watched_call(number, arguments[0], arguments[1], arguments[2], arguments[3], arguments[4],
                        arguments[5]);
}

EXPORTED void *sbrk(intptr_t increment) {
    void *end = __sbrk(increment);
    if (increment > 0 && (intptr_t)end != -1 && recorder_is_on())
        channel->findings.mapped_bytes += (uint64_t)increment;
    return end;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

void deep_binding_take_mappings(void) {
    /* kernel_call goes through any other wrapper of syscall, which must not be led back here. */
    const bool is_wrapped = dlsym(RTLD_NEXT, "syscall") != deep_binding_original("syscall");
    const deep_binding bindings[] = {
        {"mmap", mmap},
        {"munmap", munmap},
        {"mremap", mremap},
        {"mprotect", mprotect},
        {"pkey_mprotect", pkey_mprotect},
        {"madvise", madvise},
        {is_wrapped ? NULL : "syscall", syscall},
        {0},
    };
    deep_binding_redirect(bindings);
}
