/* A library whose constructor runs before those of the capture library, and loads a plug-in. */
#include <dlfcn.h>
#include <stdlib.h>

__attribute__((constructor)) static void load_early(void) {
    const char *path = getenv("EARLY_PLUG_IN");
    if (path && !dlopen(path, RTLD_NOW | RTLD_DEEPBIND)) abort();
}
