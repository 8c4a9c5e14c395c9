/* Reading a counter without a system call, by the page that the kernel maps for it. The protocol is that of
 * perf_event_open(2). */
#ifndef BENCH_WORKER_COUNTER_PAGE_H
#define BENCH_WORKER_COUNTER_PAGE_H

#include <perfmon/perf_event.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct perf_event_mmap_page counter_page;

/* False where only the kernel can read the counter just now. */
static inline bool counter_page_read(const volatile counter_page *page, uint64_t (*read_register)(uint32_t),
                                     uint64_t *count) {
    for (;;) {
        const uint32_t sequence = page->lock;
        atomic_signal_fence(memory_order_seq_cst);
        const uint32_t index = page->index;
        if (!page->cap_usr_rdpmc || index == 0) return false;
        /* The register is narrower than a word, and signed. */
        const uint64_t sign = UINT64_C(1) << (page->pmc_width - 1);
        const uint64_t bits = read_register(index - 1) & (2 * sign - 1);
        *count = (uint64_t)page->offset + ((bits ^ sign) - sign);
        atomic_signal_fence(memory_order_seq_cst);
        if (page->lock == sequence) return true;
    }
}

#endif
