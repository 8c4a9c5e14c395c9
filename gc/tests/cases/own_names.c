/* A client may define any name that is not reserved and that release 1's headers left free. This file stops
 * compiling if the interface includes one more of the C library's headers: here is a name from each. */
#include <gclab/gc.h>

enum own_names {
    EOF,
    FILE,
    getline,
    mallinfo,
    errno,
    jmp_buf,
    SIGINT,
    PRIu64,
    HUGE_VAL,
    CLOCKS_PER_SEC,
    STDIN_FILENO,
    PROT_READ,
    PTHREAD_ONCE_INIT,
    memory_order,
};

#ifdef assert
#error "the interface includes <assert.h>"
#endif
