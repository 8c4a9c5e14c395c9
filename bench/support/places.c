#include "bench/support/places.h"

#include "bench/support/layout.h"
#include "bench/support/text.h"

#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The folder of the running executable. */
static const char *own_folder(void) {
    static char path[PATH_MAX];
    static const char *folder;
    if (!folder) folder = realpath("/proc/self/exe", path) ? dirname(path) : ".";
    return folder;
}

/* The top of the build tree that this executable stands in, or null where it is installed. The command is
 * built in bench/, and its tests below that. */
static const char *build_tree(void) {
    static char *top;
    const char *folder = own_folder();
    for (const char *bench = folder; !top && (bench = strstr(bench, "/bench")); bench++) {
        const int length = (int)(bench - folder);
        char *marker = text_format("%.*s/bench/support/layout.h", length, folder);
        if (access(marker, F_OK) == 0) top = text_format("%.*s", length, folder);
        free(marker);
    }
    return top;
}

static char *installed_file(const char *way, const char *name) {
    char *roundabout = text_format("%s/%s", own_folder(), way), direct[PATH_MAX];
    char *path = text_format("%s/%s", realpath(roundabout, direct) ? direct : roundabout, name);
    free(roundabout);
    return path;
}

char *places_private_file(const char *build_folder, const char *name) {
    const char *top = build_tree();
    return top ? text_format("%s/%s/%s", top, build_folder, name)
               : installed_file(LAYOUT_BIN_TO_PRIVATE, name);
}

char *places_library(const char *build_folder, const char *name) {
    return build_tree() ? places_private_file(build_folder, name)
                        : installed_file(LAYOUT_BIN_TO_LIBRARIES, name);
}

char *places_headers(const char *source_path) {
    if (build_tree()) return text_format("%s/%s", LAYOUT_SOURCE_TREE, source_path);
    return installed_file(LAYOUT_BIN_TO_HEADERS, "");
}

char *places_data_file(const char *source_path, const char *installed_path) {
    if (build_tree()) return text_format("%s/%s", LAYOUT_SOURCE_TREE, source_path);
    return installed_file(LAYOUT_BIN_TO_DATA, installed_path);
}
