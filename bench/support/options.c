/* Not getopt_long, which accepts abbreviations: each new option could then break a script. */
#include "bench/support/options.h"

#include "bench/support/units.h"

#include <gclab/settings.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool read_count(const option_spec *option, const char *value, gc_error *error) {
    const uint64_t maximum = option->maximum ? option->maximum : INT64_MAX;
    const uint64_t count = strtoull(value, NULL, 10);
    if (!*value || value[strspn(value, "0123456789")] || count < option->minimum || count > maximum)
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "--%s cannot be '%.200s'; give a whole number from %" PRIu64 " to %" PRIu64,
                       option->name, value, option->minimum, maximum);
    *option->count = count;
    return true;
}

static bool read_percentage(const option_spec *option, const char *value, gc_error *error) {
    char *end = NULL;
    const double percent = strtod(value, &end);
    const char *rest = end + strspn(end, " ");
    if (end == value || (*rest && strcmp(rest, "%") != 0) || !(percent >= 0 && percent <= 1e6))
        return GC_FAIL(error, GC_ERROR_INPUT, "--%s cannot be '%.200s'; give a percentage, such as 5%%",
                       option->name, value);
    *option->fraction = percent / 100;
    return true;
}

static bool read_value(const option_spec *option, const char *value, gc_error *error) {
    if (option->count) return read_count(option, value, error);
    if (option->fraction) return read_percentage(option, value, error);
    if (option->bytes)
        return (gc_size_parse(value, option->bytes) && *option->bytes > 0) ||
               GC_FAIL(error, GC_ERROR_INPUT, "--%s cannot be '%.200s'; give a size such as 256M or 1.5G",
                       option->name, value);
    if (option->nanoseconds)
        return (units_parse_duration(value, option->nanoseconds) && *option->nanoseconds > 0) ||
               GC_FAIL(error, GC_ERROR_INPUT,
                       "--%s cannot be '%.200s'; give a time with its unit, such as 100us, 1ms, 30s or 5min",
                       option->name, value);
    if (option->each)
        text_list_add(option->each, "%s", value);
    else
        *option->text = value;
    return true;
}

/* `attached` is a value in the same word, or null. */
static bool names_option(const char *word, const option_spec *option, const char **attached) {
    if (word[1] != '-') {
        *attached = word[2] ? word + 2 : NULL;
        return word[1] == option->letter;
    }
    const size_t length = strcspn(word + 2, "=");
    *attached = word[2 + length] ? word + 3 + length : NULL;
    return length == strlen(option->name) && strncmp(word + 2, option->name, length) == 0;
}

static bool refuse_option(const char *command, const char *word, const option_spec *table, gc_error *error) {
    gc_error_set(error, GC_ERROR_INPUT, "%s has no option '%.200s'; it has --help", command, word);
    for (const option_spec *option = table; option->name; option++)
        if (strcmp(option->name, "help") != 0)
            gc_error_set(error, GC_ERROR_INPUT, "%s, --%s", error->message, option->name);
    return false;
}

static bool parse(int argc, char **argv, const option_spec *table, bool only_leading, operands *rest,
                  gc_error *error) {
    *rest = (operands){.words = argv + 1};
    uint64_t given = 0; /* a bit for each entry of the table */
    int at = 1;
    bool passes_on = false;
    while (at < argc && (passes_on || strcmp(argv[at], "--") != 0)) {
        char *word = argv[at++];
        if (passes_on || word[0] != '-' || !word[1]) {
            passes_on = only_leading;
            rest->words[rest->count++] = word;
            continue;
        }
        const char *value = NULL;
        const option_spec *option = table;
        while (option->name && !names_option(word, option, &value)) option++;
        if (!option->name) return refuse_option(argv[0], word, table, error);
        const uint64_t bit = UINT64_C(1) << (option - table);
        if ((given & bit) && !option->each)
            return GC_FAIL(error, GC_ERROR_INPUT, "--%s is given twice; give it once", option->name);
        given |= bit;
        if (option->flag) {
            if (value) return GC_FAIL(error, GC_ERROR_INPUT, "--%s takes no value", option->name);
            *option->flag = true;
            continue;
        }
        if (!value && (at == argc || strncmp(argv[at], "--", 2) == 0))
            return GC_FAIL(error, GC_ERROR_INPUT, "%s needs a value", word);
        if (!read_value(option, value ? value : argv[at++], error)) return false;
    }
    rest->has_dashes = at < argc;
    rest->before_dashes = rest->count;
    while (++at < argc) rest->words[rest->count++] = argv[at];
    rest->words[rest->count] = NULL;
    return true;
}

bool options_parse(int argc, char **argv, const option_spec *table, operands *rest, gc_error *error) {
    return parse(argc, argv, table, false, rest, error);
}

bool options_parse_leading(int argc, char **argv, const option_spec *table, operands *rest, gc_error *error) {
    return parse(argc, argv, table, true, rest, error);
}
