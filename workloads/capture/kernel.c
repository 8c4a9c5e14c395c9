#include "workloads/capture/kernel.h"

#include <dlfcn.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>

typedef long syscall_function(long number, ...);

long kernel_call(long number, long a, long b, long c, long d, long e, long f) {
    static syscall_function *_Atomic next;
    if (!next) next = (syscall_function *)dlsym(RTLD_NEXT, "syscall");
    return next(number, a, b, c, d, e, f);
}

char *kernel_map(void *address, size_t bytes, int protection, int flags) {
    const long mapping = kernel_call(SYS_mmap, (long)address, (long)bytes, protection,
                                     MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    return mapping == -1 ? NULL : (char *)mapping;
}

bool kernel_protect(void *address, size_t bytes, int protection) {
    return kernel_call(SYS_mprotect, (long)address, (long)bytes, protection, 0, 0, 0) == 0;
}

bool kernel_advise(void *address, size_t bytes, int advice) {
    return kernel_call(SYS_madvise, (long)address, (long)bytes, advice, 0, 0, 0) == 0;
}

void kernel_wait(_Atomic uint32_t *word, uint32_t value, long nanoseconds) {
    const struct timespec patience = {.tv_nsec = nanoseconds};
    kernel_call(SYS_futex, (long)word, FUTEX_WAIT, value, (long)&patience, 0, 0);
}

sigset_t kernel_block_signals(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    return before;
}

void kernel_restore_signals(const sigset_t *mask) {
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}
