#include "bench/worker/library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

typedef union version_function {
    void *address;
    int (*mallctl)(const char *name, void *value, size_t *bytes, void *new_value, size_t new_bytes);
    int (*mi_version)(void);
    unsigned (*gc_get_version)(void);
} version_function;

static bool find(const char *symbol, version_function *function, loaded_library *library) {
    function->address = dlsym(RTLD_DEFAULT, symbol);
    Dl_info found;
    if (!function->address || !dladdr(function->address, &found)) return false;
    snprintf(library->path, sizeof library->path, "%s", found.dli_fname);
    return true;
}

void library_identify(loaded_library *library) {
    version_function function;
    if (find("GC_get_version", &function, library)) {
        const unsigned version = function.gc_get_version();
        snprintf(library->name, sizeof library->name, "libgc %u.%u.%u", version >> 16, version >> 8 & 0xff,
                 version & 0xff);
    } else if (find("mi_version", &function, library)) {
        /* Releases differ in how many digits each part of the number has, so it is left whole. */
        snprintf(library->name, sizeof library->name, "mimalloc %d", function.mi_version());
    } else if (find("mallctl", &function, library)) {
        const char *version = "";
        function.mallctl("version", &version, &(size_t){sizeof(void *)}, NULL, 0);
        snprintf(library->name, sizeof library->name, "jemalloc %.*s", (int)strcspn(version, "-"), version);
    }
}
