#include "bench/program/building/inputs.h"

#include "bench/cache/identity.h"
#include "bench/support/memory.h"
#include "bench/support/process.h"
#include "bench/support/scratch.h"
#include "workloads/io/checksum.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Returns where the name ends. A name that this misreads is of no file, and then nothing is remembered. */
static const char *read_name(const char *at, char *name) {
    for (; *at && !strchr(" \n", *at); at++) {
        if ((at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || (at[0] == '$' && at[1] == '$')) at++;
        *name++ = *at;
    }
    *name = '\0';
    return at;
}

text_list inputs_read_rule(const char *path) {
    text_list files = {0};
    FILE *stream = fopen(path, "re");
    if (!stream) return files;
    char *rule = NULL;
    const char *colon = getdelim(&rule, &(size_t){0}, '\0', stream) > 0 ? strchr(rule, ':') : NULL;
    fclose(stream);
    char *name = memory_zeroed(colon ? strlen(colon) : 1, 1);
    for (const char *at = colon ? colon + 1 : ""; *(at += strspn(at, " \n"));) {
        at = read_name(at, name);
        if (strcmp(name, "\\") != 0) text_list_add(&files, "%s", name);
    }
    free(name);
    free(rule);
    return files;
}

static void add_text(cache_key *key, const char *text) {
    key->bits = checksum_of(text ? text : "", text ? strlen(text) + 1 : 0, key->bits);
}

static void add_stamp(cache_key *key, const file_stamp *stamp) {
    key->bits = checksum_of(stamp, sizeof *stamp, key->bits);
}

static bool is_set(const char *variable) {
    const char *value = getenv(variable);
    return value && *value;
}

bool inputs_add_compiler(cache_key *key) {
    static const char *const heeded[] = {"CC",           "PATH",          "CPATH",          "C_INCLUDE_PATH",
                                         "LIBRARY_PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX"};
    for (size_t i = 0; i < sizeof heeded / sizeof *heeded; i++) add_text(key, getenv(heeded[i]));
    char *folder = getcwd(NULL, 0), *words = text_copy(is_set("CC") ? getenv("CC") : "cc");
    add_text(key, folder);
    /* Every word, as in "ccache gcc". */
    for (char *rest = words; rest;) {
        char *path = process_find(strsep(&rest, " \t"));
        file_stamp stamp;
        if (path && file_stamp_at(path, &stamp)) add_stamp(key, &stamp);
        free(path);
    }
    free(words);
    free(folder);
    return !is_set("CFLAGS") && !is_set("LDLIBS");
}

void inputs_remember(const cache_store *store, cache_key key, const text_list *files, uint64_t began_ns,
                     uint64_t digest) {
    scratch_file list;
    if (files->count == 0 || !scratch_open_in_memory(&list, NULL)) return;
    cache_key state = key;
    bool settled = true;
    for (size_t i = 0; settled && i < files->count; i++) {
        file_stamp stamp;
        settled = file_stamp_at(files->items[i], &stamp) && stamp.changed_ns <= began_ns &&
                  file_stamp_settle(&stamp) && dprintf(list.descriptor, "%s%c", files->items[i], '\0') > 0;
        if (settled) add_stamp(&state, &stamp);
    }
    if (settled && cache_store_copy(store, key, CACHE_INPUTS, list.descriptor) == 0)
        cache_store_write(store, state, CACHE_FACTS, &digest, sizeof digest);
    scratch_close(&list);
}

bool inputs_recall(const cache_store *store, cache_key key, uint64_t *digest) {
    const int descriptor = cache_store_open(store, key, CACHE_INPUTS);
    if (descriptor < 0) return false;
    FILE *list = memory_require(fdopen(descriptor, "r"));
    char *path = NULL;
    size_t room = 0;
    file_stamp stamp;
    while (getdelim(&path, &room, '\0', list) > 0 && file_stamp_at(path, &stamp)) add_stamp(&key, &stamp);
    free(path);
    fclose(list);
    return cache_store_read(store, key, CACHE_FACTS, digest, sizeof *digest);
}
