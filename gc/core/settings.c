#include <gclab/settings.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char UNITS[] = "KMGT";

/* Plain decimals only, whatever the locale: strtod would also take "nan", "0x10" and "-1". */
static const char *read_decimal(const char *text, long double *number) {
    const char *start = text;
    long double digits = 0, scale = 1;
    for (; *text >= '0' && *text <= '9'; text++) digits = digits * 10 + (*text - '0');
    if (*text == '.' && text[1] >= '0' && text[1] <= '9') {
        for (text++; *text >= '0' && *text <= '9'; text++) {
            digits = digits * 10 + (*text - '0');
            scale *= 10;
        }
    }
    *number = digits / scale;
    return text == start ? NULL : text;
}

bool gc_size_parse(const char *text, uint64_t *bytes) {
    long double number = 0;
    const char *rest = read_decimal(text, &number);
    if (!rest) return false;
    rest += strspn(rest, " ");
    const char *unit = *rest >= 'A' ? strchr(UNITS, *rest & ~0x20) : NULL;
    if (unit) {
        number *= (long double)(UINT64_C(1) << (10 * (unit - UNITS + 1)));
        rest += strcasecmp(rest + 1, "iB") == 0 ? 2 : 1;
    }
    if (*rest && strcasecmp(rest, "B") != 0) return false;
    if (!(number < 0x1p63L)) return false;
    *bytes = (uint64_t)number;
    return unit || (long double)*bytes == number;
}

void gc_size_format(uint64_t bytes, char text[GC_SETTING_TEXT_BYTES]) {
    size_t unit = 0;
    for (; bytes != 0 && bytes % 1024 == 0 && UNITS[unit]; unit++) bytes /= 1024;
    char suffix[2] = "";
    if (unit > 0) suffix[0] = UNITS[unit - 1];
    snprintf(text, GC_SETTING_TEXT_BYTES, "%" PRIu64 "%s", bytes, suffix);
}

/* Fifteen digits, with no exponent, which read_decimal would refuse. */
static void format_decimal(double number, char text[GC_SETTING_TEXT_BYTES]) {
    int decimals = 14;
    double rest = number;
    for (; decimals > 1 && rest >= 10; decimals--) rest /= 10;
    for (; decimals < GC_SETTING_TEXT_BYTES - 3 && rest < 1; decimals++) rest *= 10;
    snprintf(text, GC_SETTING_TEXT_BYTES, "%.*f", decimals, number);
    char *end = text + strlen(text);
    while (end[-1] == '0') end--;
    end[end[-1] == '.' ? -1 : 0] = 0;
}

static void format_number(const gc_setting *setting, double number, char text[GC_SETTING_TEXT_BYTES]) {
    if (setting->kind == GC_SETTING_SIZE)
        gc_size_format((uint64_t)number, text);
    else
        format_decimal(number, text);
}

static bool read_choice(const gc_setting *setting, const char *text, gc_setting_value *value) {
    for (const char *choice = setting->choices; *choice; value->whole++) {
        const size_t length = strcspn(choice, "|");
        if (length == strlen(text) && strncmp(choice, text, length) == 0) {
            snprintf(value->text, sizeof value->text, "%s", text);
            return true;
        }
        choice += length + (choice[length] == '|');
    }
    return false;
}

static bool allows_auto(const gc_setting *setting) {
    return strcmp(setting->default_text, "auto") == 0;
}

static bool read_number(const gc_setting *setting, const char *text, gc_setting_value *value) {
    if (allows_auto(setting) && strcmp(text, "auto") == 0) {
        *value = (gc_setting_value){.text = "auto"};
        return true;
    }
    long double number = 0;
    if (setting->kind == GC_SETTING_SIZE) {
        if (!gc_size_parse(text, &value->whole)) return false;
        number = (long double)value->whole;
    } else {
        const char *rest = read_decimal(text, &number);
        if (!rest || *rest) return false;
    }
    value->real = (double)number;
    if (!(value->real >= setting->minimum && value->real <= setting->maximum)) return false;
    value->whole = (uint64_t)number;
    format_number(setting, value->real, value->text);
    return setting->kind == GC_SETTING_REAL || (long double)value->whole == number;
}

static bool read_value(const gc_setting *setting, const char *owner, const char *text,
                       gc_setting_value *value, gc_error *error) {
    *value = (gc_setting_value){0};
    if (setting->kind == GC_SETTING_CHOICE)
        return read_choice(setting, text, value) ||
               GC_FAIL(error, GC_ERROR_INPUT, "%s: %s cannot be '%s'; choose from %s", owner, setting->name,
                       text, setting->choices);
    if (read_number(setting, text, value)) return true;

    static const char *const kinds[] = {
        [GC_SETTING_COUNT] = "a whole number", [GC_SETTING_SIZE] = "a size", [GC_SETTING_REAL] = "a number"};
    char lowest[GC_SETTING_TEXT_BYTES], highest[GC_SETTING_TEXT_BYTES];
    format_number(setting, setting->minimum, lowest);
    format_number(setting, setting->maximum, highest);
    return GC_FAIL(error, GC_ERROR_INPUT, "%s: %s cannot be '%s'; give %s from %s to %s%s", owner,
                   setting->name, text, kinds[setting->kind], lowest, highest,
                   allows_auto(setting) ? ", or auto" : "");
}

static bool refuse_name(const gc_setting *table, const char *owner, const char *name, gc_error *error) {
    gc_error_set(error, GC_ERROR_INPUT, "%s has no setting '%.200s'; it has%s", owner, name,
                 table->name ? "" : " none");
    for (const gc_setting *setting = table; error && setting->name; setting++)
        gc_error_set(error, GC_ERROR_INPUT, "%s%s %s", error->message, setting == table ? "" : ",",
                     setting->name);
    return false;
}

static char *trim(char *text) {
    text += strspn(text, " \t");
    for (size_t end = strlen(text); end > 0 && strchr(" \t", text[end - 1]); end--) text[end - 1] = '\0';
    return text;
}

static bool read_items(const gc_setting *table, const char *owner, char *items, gc_settings *settings,
                       gc_error *error) {
    bool given[GC_SETTINGS_MAX] = {false};
    while (items) {
        char *value = trim(strsep(&items, ","));
        if (!*value) continue;
        const char *name = trim(strsep(&value, "="));
        size_t index = 0;
        while (table[index].name && strcmp(table[index].name, name) != 0) index++;
        if (!table[index].name) return refuse_name(table, owner, name, error);
        if (!value)
            return GC_FAIL(error, GC_ERROR_INPUT, "%s: %s needs a value, as in %s=%s", owner, name, name,
                           table[index].default_text);
        if (given[index]) return GC_FAIL(error, GC_ERROR_INPUT, "%s: %s is given twice", owner, name);
        given[index] = true;
        if (!read_value(&table[index], owner, trim(value), &settings->values[index], error)) return false;
    }
    return true;
}

bool gc_settings_parse(const gc_setting *table, const char *owner, const char *text, gc_settings *settings,
                       gc_error *error) {
    static const gc_setting none[] = {{0}};
    if (!table) table = none;
    *settings = (gc_settings){0};
    for (size_t index = 0; table[index].name; index++) {
        if (index == GC_SETTINGS_MAX)
            return GC_FAIL(error, GC_ERROR_INPUT, "%s has more than %d settings", owner, GC_SETTINGS_MAX);
        if (!read_value(&table[index], owner, table[index].default_text, &settings->values[index], error))
            return false;
    }
    if (!text) return true;
    char *items = strdup(text);
    if (!items) return GC_FAIL(error, GC_ERROR_MEMORY, "out of memory");
    const bool read = read_items(table, owner, items, settings, error);
    free(items);
    return read;
}
