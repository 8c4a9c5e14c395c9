#include "bench/program/shipped.h"

#include "bench/program/terms.h"
#include "bench/support/memory.h"
#include "bench/support/message.h"
#include "bench/support/places.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int is_scheme(const struct dirent *entry) {
    return program_kind_of_file(entry->d_name) == PROGRAM_SCHEME_FILE;
}

static bool read_heading(const char *path, shipped_program *program) {
    FILE *file = fopen(path, "re");
    if (!file) return false;
    char summary[256], version[10];
    const bool whole = fscanf(file, ";;; %255[^\n] ;;; version: %9[0-9] ;;; size: %9[0-9]", summary, version,
                              program->default_size) == 3;
    fclose(file);
    if (!whole) return false;
    program->summary = text_copy(summary);
    program->version = (unsigned)strtoul(version, NULL, 10);
    program->settings[SHIPPED_SIZE] =
        (gc_setting){.name = "size",
                     .kind = GC_SETTING_COUNT,
                     .default_text = program->default_size,
                     .minimum = 1,
                     .maximum = 1e9,
                     .meaning = "Live data and work are both in proportion to it"};
    return true;
}

const shipped_program *shipped_programs(void) {
    static shipped_program *programs;
    if (programs) return programs;
    char *folder = places_data_file("workloads/scheme/programs", "programs");
    struct dirent **entries = NULL;
    const int count = scandir(folder, &entries, is_scheme, alphasort);
    shipped_program *next = programs = memory_zeroed(count > 0 ? (size_t)count + 1 : 1, sizeof *programs);
    for (int i = 0; i < count; i++) {
        const char *file = entries[i]->d_name;
        char *path = text_format("%s/%s", folder, file);
        if (read_heading(path, next)) {
            next->name = text_format("scheme-%.*s", (int)(strrchr(file, '.') - file), file);
            next++->path = path;
        } else {
            message_warning("%s is left out, as it does not begin with its summary, version and size", path);
            free(path);
        }
        free(entries[i]);
    }
    free(entries);
    free(folder);
    return programs;
}
