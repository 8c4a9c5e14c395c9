/* gclab list: the collectors, workloads and bundled traces, with their settings. */
#include "bench/record/abilities.h"
#include "bench/run/subject/catalog.h"
#include "bench/support/json.h"
#include "bench/support/memory.h"
#include "bench/support/message.h"
#include "bench/support/options.h"
#include "bench/support/units.h"
#include "bench/worker/settings_json.h"
#include "workloads/replay/settings.h"

#include <stdlib.h>

static json_t *traces_json(void) {
    json_t *traces = json_array();
    const text_list *names = catalog_trace_names();
    for (size_t i = 0; i < names->count; i++) {
        char *summary = catalog_trace_summary(names->items[i]), *path = catalog_trace_path(names->items[i]);
        json_array_append_new(traces,
                              json_pack("{so so so}", "name", json_from_text(names->items[i]), "summary",
                                        json_from_text(summary), "path", json_from_text(path)));
        free(summary);
        free(path);
    }
    return traces;
}

/* A worker that does not start, as when its library has been removed, is a failure that hides no other. */
static bool print_json(gc_error *error) {
    json_t *workloads = catalog_workloads_json(error);
    if (!workloads) return false;
    json_t *collectors = memory_require(json_array());
    const text_list *names = catalog_collector_names();
    bool whole = true;
    for (size_t i = 0; i < names->count; i++)
        whole &= json_array_append(collectors, catalog_collector_json(names->items[i], error)) == 0;
    json_print(json_pack("{so sO so so}", "collectors", collectors, "workloads", workloads, "traces",
                         traces_json(), "trace_settings", settings_table_to_json(replay_settings)));
    return whole;
}

static units_text limit_text(const gc_setting *setting, double limit) {
    units_text shown;
    if (setting->kind == GC_SETTING_SIZE)
        gc_size_format((uint64_t)limit, shown.text);
    else
        snprintf(shown.text, sizeof shown.text, "%.15g", limit);
    return shown;
}

static void print_abilities(const gc_abilities *abilities) {
    text_list names = {0};
#define ADD(name)                                                                                            \
    if (abilities->name) text_list_add(&names, #name);
    EACH_ABILITY(ADD)
    char *list = text_list_join(&names, ", ");
    if (names.count > 0) printf("  %-22s Abilities: %s\n", "", list);
    free(list);
    text_list_free(&names);
}

/* `abilities` may be null. */
static void print_entry(const char *name, const char *summary, const gc_abilities *abilities,
                        const gc_setting *settings) {
    printf("  %-22s %s\n", name, summary);
    if (abilities) print_abilities(abilities);
    for (const gc_setting *each = settings; each && each->name; each++) {
        char *head = text_format("%s=%s", each->name, each->default_text);
        printf("      %-18s   %s ", head, each->meaning);
        free(head);
        if (each->kind == GC_SETTING_CHOICE)
            printf("(%s)\n", each->choices);
        else
            printf("(%s to %s)\n", limit_text(each, each->minimum).text,
                   limit_text(each, each->maximum).text);
    }
}

static bool print_text(gc_error *error) {
    const text_list *workloads = catalog_workload_names(error);
    if (!workloads) return false;
    puts("Collectors, with each setting at its default. Change one as in NAME:key=value,key=value.");
    const text_list *collectors = catalog_collector_names();
    bool whole = true;
    for (size_t i = 0; i < collectors->count; i++) {
        const gc_collector *collector = catalog_collector(collectors->items[i], error);
        whole &= collector != NULL;
        if (collector)
            print_entry(collector->name, collector->summary, &collector->abilities, collector->settings);
    }
    puts("\nWorkloads");
    for (size_t i = 0; i < workloads->count; i++) {
        const catalog_workload *each = catalog_find_workload(workloads->items[i], error);
        print_entry(each->name, each->summary, NULL, each->settings);
    }
    puts("\nTraces, which are workloads too");
    const text_list *traces = catalog_trace_names();
    for (size_t i = 0; i < traces->count; i++) {
        char *summary = catalog_trace_summary(traces->items[i]);
        print_entry(traces->items[i], summary, NULL, NULL);
        free(summary);
    }
    print_entry("FILE", "A trace of your own. Every trace has these settings:", NULL, replay_settings);
    return whole;
}

static int list_main(int argc, char **argv) {
    bool json = false;
    const option_spec table[] = {{"json", .flag = &json}, {0}};
    gc_error error;
    operands words;
    if (!options_parse(argc, argv, table, &words, &error)) return (int)message_error(&error);
    if (words.count > 0) return (int)message_usage("list takes no argument such as '%s'", words.words[0]);
    return (json ? print_json : print_text)(&error) ? EXIT_DONE : (int)message_error(&error);
}

const command list_command = {
    .name = "list",
    .summary = "show the collectors, workloads and bundled traces, with their settings",
    .help =
        "usage: gclab list [--json]\n"
        "\n"
        "Shows the collectors, the workloads and the bundled traces, and each setting with its default, its\n"
        "meaning and the values that it takes.\n",
    .run = list_main,
};
