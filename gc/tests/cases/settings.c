/* What gc_heap_create makes of the collector's own table of settings. */
#include "../support/shapes.h"

#include <stdio.h>
#include <string.h>

static const gc_setting *first_setting(void) {
    static const gc_setting none = {0};
    return gc_this_collector()->settings ? gc_this_collector()->settings : &none;
}

static void expect_refusal(const char *name, const char *value, const char *mention) {
    char text[256];
    snprintf(text, sizeof text, "%s=%s", name, value);
    gc_error error = {0};
    EXPECT_THAT(!gc_heap_create(&(gc_options){.settings = text}, &error), "%s was accepted", text);
    EXPECT(error.kind == GC_ERROR_INPUT);
    EXPECT_THAT(strstr(error.message, name) && strstr(error.message, mention) && !strchr(error.message, '\n'),
                "the refusal of %s is not one line that mentions %s: %s", text, mention, error.message);
}

SUITE_CASE(the_collector_describes_itself, DEFAULT_SETTINGS) {
    const gc_collector *collector = gc_this_collector();
    EXPECT(*collector->name && *collector->summary);
    EXPECT(collector->abilities.needs_frees == gc_needs_frees());
    for (const gc_setting *setting = first_setting(); setting->name; setting++) {
        EXPECT(*setting->meaning);
        EXPECT(setting->kind == GC_SETTING_CHOICE ? strchr(setting->choices, '|') != NULL
                                                  : setting->minimum < setting->maximum);
    }
}

SUITE_CASE(an_unknown_setting_is_refused_with_the_valid_ones, DEFAULT_SETTINGS) {
    expect_refusal("colour", "blue", gc_this_collector()->name);
    for (const gc_setting *setting = first_setting(); setting->name; setting++)
        expect_refusal("colour", "blue", setting->name);
}

SUITE_CASE(a_wrong_value_is_refused_with_the_valid_ones, DEFAULT_SETTINGS) {
    suite_only_if(first_setting()->name);
    for (const gc_setting *setting = first_setting(); setting->name; setting++) {
        const char *valid = setting->kind == GC_SETTING_CHOICE ? setting->choices : " from ";
        expect_refusal(setting->name, "blue", valid);
        expect_refusal(setting->name, "", valid);
        expect_refusal(setting->name, "-1", valid);
        if (setting->kind == GC_SETTING_CHOICE) continue;
        char beyond[64];
        snprintf(beyond, sizeof beyond, "%.0f", setting->maximum + 1);
        expect_refusal(setting->name, beyond, valid);
        snprintf(beyond, sizeof beyond, "%.0f", setting->minimum - 1);
        expect_refusal(setting->name, beyond, valid);
    }
}

SUITE_CASE(the_value_of_another_build_is_refused, DEFAULT_SETTINGS) {
    bool tried = false;
    for (const gc_setting *setting = first_setting(); setting->name; setting++) {
        if (!setting->selects_build || setting->kind != GC_SETTING_CHOICE) continue;
        char choices[256];
        snprintf(choices, sizeof choices, "%s", setting->choices);
        for (char *rest = choices, *choice = NULL; (choice = strsep(&rest, "|"));)
            if (strcmp(choice, setting->default_text) != 0)
                expect_refusal(setting->name, choice, setting->default_text);
        tried = true;
    }
    suite_only_if(tried);
}

/* The variants stop short of sizes that outgrow the budget. */
SUITE_CASE(a_size_past_the_budget_is_refused_or_cut_down, DEFAULT_SETTINGS) {
    bool tried = false;
    for (const gc_setting *setting = first_setting(); setting->name; setting++) {
        if (setting->kind != GC_SETTING_SIZE || suite_abilities().single_heap) continue;
        tried = true;
        char text[256];
        snprintf(text, sizeof text, "%s=%.0f", setting->name, setting->maximum);
        const gc_options options = {.heap_bytes = 2 * MIB, .settings = text};
        gc_error error = {0};
        gc_heap *trial = gc_heap_create(&options, &error);
        if (!trial) {
            EXPECT_THAT(strstr(error.message, setting->name) || strstr(error.message, "settings"),
                        "the refusal of %s does not point to it: %s", text, error.message);
            continue;
        }
        gc_heap_destroy(trial);
        mirror heap;
        mirror_open_with(&heap, options);
        grow_list(&heap, 0, 1000);
        churn(&heap, 3 * MIB);
        mirror_close(&heap);
    }
    suite_only_if(tried);
}

SUITE_CASE(a_number_is_written_as_it_can_be_read, DEFAULT_SETTINGS) {
    static const gc_setting table[] = {
        {.name = "x", .kind = GC_SETTING_REAL, .default_text = "1", .maximum = 1e18}, {0}};
    const char *const numbers[] = {"0",   "0.00001", "0.000000000123",  "0.9",
                                   "100", "12.5",    "2000000000000000"};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
        char text[64];
        snprintf(text, sizeof text, "x=%s", numbers[i]);
        gc_settings settings;
        gc_error error;
        EXPECT(gc_settings_parse(table, "test", text, &settings, &error));
        EXPECT_THAT(strcmp(settings.values[0].text, numbers[i]) == 0, "%s became %s", text,
                    settings.values[0].text);
    }
}
