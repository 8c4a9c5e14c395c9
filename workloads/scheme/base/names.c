#include "workloads/scheme/base/names.h"

#include "workloads/scheme/base/arena.h"

#include <string.h>

enum { FIRST_BUCKETS = 2048 };

static LIST_OF(name *) symbols;
static name **buckets;
static size_t bucket_count;

uint32_t hash_bytes(const void *bytes, size_t length) {
    uint32_t hash = 2166136261U;
    for (size_t i = 0; i < length; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 16777619U;
    return hash ^ hash >> 16;
}

static name **bucket_of(const char *text, size_t length) {
    return &buckets[hash_bytes(text, length) & (bucket_count - 1)];
}

static void enter(name *symbol) {
    name **bucket = bucket_of(symbol->text, symbol->length);
    symbol->next_in_bucket = *bucket;
    *bucket = symbol;
}

static void rehash(size_t count) {
    buckets = NEW_ARRAY(name *, count);
    bucket_count = count;
    for (size_t i = 0; i < symbols.count; i++) enter(symbols.items[i]);
}

void names_start(void) {
    memset(&symbols, 0, sizeof symbols);
    rehash(FIRST_BUCKETS);
    name_of(""); /* takes the number NO_FILE */
}

name *name_of_bytes(const char *text, size_t length) {
    for (name *each = *bucket_of(text, length); each; each = each->next_in_bucket)
        if (each->length == length && memcmp(each->text, text, length) == 0) return each;
    if (symbols.count == bucket_count) rehash(2 * bucket_count);
    char *copy = memcpy(NEW_ARRAY(char, length + 1), text, length);
    name *symbol = NEW(name, .text = copy, .length = length, .number = (uint32_t)symbols.count);
    APPEND(symbols, symbol);
    enter(symbol);
    return symbol;
}

name *name_of(const char *text) {
    return name_of_bytes(text, strlen(text));
}

name *name_numbered(uint64_t number) {
    return symbols.items[number];
}

name *name_alias(name *original, struct scope *scope) {
    return NEW(name, .text = original->text, .length = original->length, .number = original->number,
               .original = original, .scope = scope);
}

name *name_unaliased(name *self) {
    return name_numbered(self->number);
}

bool name_is(const name *self, const char *text) {
    return strcmp(self->text, text) == 0 && self->length == strlen(text);
}
