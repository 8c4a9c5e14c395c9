/* The one table that ties a record's members to their JSON keys. Private to this folder. */
#ifndef BENCH_RECORD_FIELDS_H
#define BENCH_RECORD_FIELDS_H

#include "bench/record/record.h"

typedef enum field_kind {
    FIELD_COUNT,  /* uint64_t */
    FIELD_REAL,   /* double */
    FIELD_FLAG,   /* bool */
    FIELD_TEXT,   /* char * */
    FIELD_OBJECT, /* json_t * */
    FIELD_LIST,   /* json_t *, an array */
    FIELD_PASS,   /* from here on, enums that are written by name */
    FIELD_STATUS,
    FIELD_SOURCE,
} field_kind;

typedef struct record_field {
    const char *path; /* keys from the top, joined by dots */
    size_t offset;
    field_kind kind;
    bool required;
} record_field;

/* In the order of the JSON, ending with an entry that has no path. */
extern const record_field record_fields[];

#endif
