/* Loaded with RTLD_DEEPBIND, so that it looks for these functions in the C library first. */
#include <malloc.h>
#include <stdlib.h>

__attribute__((visibility("default"))) void *plug_in_replace(void *block);

void *plug_in_replace(void *block) {
    if (malloc_usable_size(block) < 1000) abort();
    free(realloc(block, 1008));
    return posix_memalign(&block, 64, 1016) == 0 ? block : NULL;
}
