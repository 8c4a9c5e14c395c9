#include "bench/run/subject/heap_size.h"

#include "bench/record/machine.h"
#include "bench/support/text.h"
#include "bench/support/units.h"

#include <gclab/settings.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Less than a page is a slip, such as 3 for 3x or 48 for 48M. */
enum { FEWEST_BYTES = 4096 };

/* Where the library's default policy puts an automatic heap. */
enum { AUTOMATIC_MULTIPLE = 3, AUTOMATIC_MIN_BYTES = 4 << 20 };

static const char AUTOMATIC[] = "auto";

/* An empty one is left at 0. */
static bool parse_bound(const char *text, size_t length, uint64_t *bytes) {
    char *bound = text_format("%.*s", (int)length, text);
    const bool valid = length == 0 || (gc_size_parse(bound, bytes) && *bytes >= FEWEST_BYTES);
    free(bound);
    return valid;
}

static bool parse_automatic(const char *text, heap_size *size, gc_error *error) {
    size->automatic = true;
    const char *range = text + strlen(AUTOMATIC), *dots = strstr(range, "..");
    if (!*range) return true;
    if (*range != ':' || !dots || !parse_bound(range + 1, (size_t)(dots - range - 1), &size->min_bytes) ||
        !parse_bound(dots + 2, strlen(dots + 2), &size->max_bytes))
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "a heap size cannot be '%.200s'; give auto, or auto:MIN..MAX with one or two sizes of "
                       "4K or more, such as auto:8M..1G or auto:..256M",
                       text);
    return !size->max_bytes || size->min_bytes <= size->max_bytes ||
           GC_FAIL(error, GC_ERROR_INPUT, "the heap '%.200s' has its minimum above its maximum", text);
}

bool heap_size_parse(const char *text, heap_size *size, gc_error *error) {
    *size = (heap_size){0};
    if (strncasecmp(text, AUTOMATIC, strlen(AUTOMATIC)) == 0) return parse_automatic(text, size, error);
    char *rest = NULL;
    const double number = strtod(text, &rest);
    const bool is_decimal = rest == text + strspn(text, "0123456789.");
    if (is_decimal && strcasecmp(rest + strspn(rest, " "), "x") == 0 && number > 0 && isfinite(number)) {
        size->multiple = number;
        return true;
    }
    if (gc_size_parse(text, &size->bytes) && size->bytes >= FEWEST_BYTES) return true;
    return GC_FAIL(
        error, GC_ERROR_INPUT,
        "a heap size cannot be '%.200s'; give a multiple of the live size such as 3x, a size of 4K "
        "or more such as 48M, or auto",
        text);
}

uint64_t heap_size_bytes(heap_size size, uint64_t peak_live_bytes) {
    if (size.bytes) return size.bytes;
    if (size.automatic) {
        const uint64_t least = size.min_bytes ? size.min_bytes : AUTOMATIC_MIN_BYTES;
        const uint64_t usual = AUTOMATIC_MULTIPLE * peak_live_bytes, wanted = usual > least ? usual : least;
        return size.max_bytes && size.max_bytes < wanted ? size.max_bytes : wanted;
    }
    return (uint64_t)fmin(fmax(round(size.multiple * (double)peak_live_bytes), HEAP_SIZE_SMALLEST), 0x1p63);
}

uint64_t heap_size_most_bytes(heap_size size) {
    if (!size.automatic) return 0;
    return size.max_bytes ? size.max_bytes : SIZE_MAX;
}

heap_size heap_size_scaled(heap_size size, uint64_t from_live_bytes, uint64_t to_live_bytes) {
    if (size.multiple > 0 || from_live_bytes == to_live_bytes) return size;
    const double live = (double)from_live_bytes;
    if (!size.automatic) return (heap_size){.multiple = (double)size.bytes / live};
    const heap_size least = {.multiple = (double)heap_size_bytes(size, 0) / live};
    const heap_size most = {.multiple = (double)size.max_bytes / live};
    size.min_bytes = heap_size_bytes(least, to_live_bytes);
    if (size.max_bytes) size.max_bytes = heap_size_bytes(most, to_live_bytes);
    return size;
}

bool heap_size_fits_machine(heap_size size, uint64_t peak_live_bytes, const char *workload, gc_error *error) {
    const uint64_t bytes = size.automatic ? size.min_bytes : heap_size_bytes(size, peak_live_bytes);
    return bytes <= machine_memory_bytes() ||
           GC_FAIL(error, GC_ERROR_INPUT, "a heap of %s for %.300s is more than this machine's memory, %s",
                   units_bytes(bytes).text, workload, units_bytes(machine_memory_bytes()).text);
}

heap_key heap_key_of_size(heap_size size, uint64_t peak_live_bytes) {
    heap_key key;
    units_text least = {""}, most = {""};
    if (size.min_bytes) gc_size_format(size.min_bytes, least.text);
    if (size.max_bytes) gc_size_format(size.max_bytes, most.text);
    if (!size.automatic)
        snprintf(key.text, sizeof key.text, "%" PRIu64, heap_size_bytes(size, peak_live_bytes));
    else if (size.min_bytes || size.max_bytes)
        snprintf(key.text, sizeof key.text, "%s:%.30s..%.30s", AUTOMATIC, least.text, most.text);
    else
        snprintf(key.text, sizeof key.text, "%s", AUTOMATIC);
    return key;
}

static heap_size size_of_record(const run_record *record) {
    if (!record->heap_auto) return (heap_size){.bytes = record->heap_bytes};
    return (heap_size){.automatic = true,
                       .min_bytes = record->heap_min_bytes == GC_NOT_MEASURED ? 0 : record->heap_min_bytes,
                       .max_bytes = record->heap_max_bytes == GC_NOT_MEASURED ? 0 : record->heap_max_bytes};
}

heap_key heap_key_of_record(const run_record *record) {
    return heap_key_of_size(size_of_record(record), 0);
}

bool heap_key_same(heap_key a, heap_key b) {
    return strcmp(a.text, b.text) == 0;
}

heap_key heap_words_of_size(heap_size size, uint64_t peak_live_bytes) {
    if (size.automatic) return heap_key_of_size(size, peak_live_bytes);
    heap_key words;
    snprintf(words.text, sizeof words.text, "%s", units_bytes(heap_size_bytes(size, peak_live_bytes)).text);
    return words;
}

heap_key heap_words_of_record(const run_record *record) {
    return heap_words_of_size(size_of_record(record), 0);
}
