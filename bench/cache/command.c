/* gclab cache: describes or empties the cache of compiled traces and built programs. */
#include "bench/cache/store.h"
#include "bench/support/json.h"
#include "bench/support/memory.h"
#include "bench/support/message.h"
#include "bench/support/options.h"
#include "bench/support/units.h"

#include <stdio.h>
#include <stdlib.h>

static void print_text(const cache_store *store, cache_usage usage) {
    char *folder = text_printable(store->folder ? store->folder : "none, as there is no home folder");
    printf("folder           %s\n", folder);
    free(folder);
    printf("compiled traces  %s\n", units_count(usage.programs).text);
    printf("executables      %s\n", units_count(usage.executables).text);
    printf("size             %s\n", units_bytes(usage.bytes).text);
    printf("bound            %s\n",
           store->bound ? units_bytes(store->bound).text : "switched off by GCLAB_CACHE");
}

static void print_json(const cache_store *store, cache_usage usage) {
    char *folder = store->folder ? text_as_utf8(store->folder) : NULL;
    json_print(memory_require(json_pack("{s:s?, s:b, s:I, s:I, s:I, s:I}", "folder", folder, "enabled",
                                        folder && store->bound > 0, "entries", (json_int_t)usage.programs,
                                        "executables", (json_int_t)usage.executables, "bytes",
                                        (json_int_t)usage.bytes, "bound_bytes", (json_int_t)store->bound)));
    free(folder);
}

static int run_cache(int argc, char **argv) {
    bool as_json = false;
    const option_spec table[] = {{"json", .flag = &as_json}, {0}};
    operands rest;
    gc_error error;
    if (!options_parse(argc, argv, table, &rest, &error)) return (int)message_error(&error);
    if (rest.count > 1) return (int)message_usage("cache takes one action, not %zu", rest.count);
    const char *action = rest.count ? rest.words[0] : "info";
    const bool clears = text_same(action, "clear");
    if (!clears && !text_same(action, "info"))
        return (int)message_usage("unknown action '%.200s' of cache; choose from info, clear", action);

    cache_store store;
    cache_usage usage;
    const bool done =
        cache_store_find(&store, &error) && cache_store_trim(&store, clears ? 0 : UINT64_MAX, &usage, &error);
    if (done) (as_json ? print_json : print_text)(&store, usage);
    cache_store_free(&store);
    return (int)(done ? EXIT_DONE : message_error(&error));
}

const command cache_command = {
    .name = "cache",
    .summary = "describe or empty the cache of compiled traces and built programs",
    .help = "usage: gclab cache [info | clear] [--json]\n"
            "\n"
            "Compiled traces and built programs are kept in $XDG_CACHE_HOME/gclab, or else ~/.cache/gclab.\n"
            "info prints the folder, what it holds and its bound. clear empties it first, which is safe\n"
            "while other commands run.\n"
            "  --json  as one JSON object\n"
            "\n"
            "GCLAB_CACHE=off switches the cache off, and GCLAB_CACHE=SIZE sets its bound, by default 16G.\n",
    .run = run_cache,
};
