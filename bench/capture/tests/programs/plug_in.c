/* Loaded with RTLD_DEEPBIND, so that it looks for these functions in the C library first. */
#include <malloc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((visibility("default"))) void *plug_in_replace(void *block);
__attribute__((visibility("default"))) long plug_in_guard(void *page);

long plug_in_guard(void *page) {
    return syscall(SYS_mprotect, page, (size_t)getpagesize(), PROT_NONE);
}

void *plug_in_replace(void *block) {
    if (malloc_usable_size(block) < 1000) abort();
    free(realloc(block, 1008));
    return posix_memalign(&block, 64, 1016) == 0 ? block : NULL;
}
