/* JSON values as gclab writes them. Each function that makes one returns a new reference. */
#ifndef BENCH_SUPPORT_JSON_H
#define BENCH_SUPPORT_JSON_H

#include "bench/support/text.h"

#include <gclab/error.h>

#include <jansson.h>
#include <stdint.h>

/* JSON's null stands for GC_NOT_MEASURED, for a number that is not finite, and for a null pointer. */
json_t *json_from_count(uint64_t count);
json_t *json_from_real(double real);
json_t *json_from_text(const char *text);
json_t *json_from_texts(const text_list *texts);

/* Prints it on standard output, indented, and gives up the reference. */
void json_print(json_t *json);

/* Null on failure, which is GC_ERROR_INPUT. A byte-order mark is skipped. */
json_t *json_read_file(const char *path, gc_error *error);

/* Refuses an object whose `format_version` is missing or above `newest`. */
bool json_check_version(const json_t *object, int newest, gc_error *error);

#endif
