/* A collector or a workload as a user names it, NAME[:key=value,...], checked and with every setting known.
 * Resolving is quick and reads no trace. After a failure there is nothing to free. */
#ifndef BENCH_RUN_SUBJECT_CHOICE_H
#define BENCH_RUN_SUBJECT_CHOICE_H

#include "bench/program/terms.h"
#include "bench/support/text.h"

#include <gclab/heap.h>

#include <jansson.h>

typedef struct collector_choice {
    char *named; /* as in the record */
    const gc_collector *collector;
    const char *build;
    char *settings_text; /* every setting, as "key=value,..." */
    json_t *settings;    /* as in the record */
} collector_choice;

typedef struct workload_choice {
    char *named;      /* as in the record */
    const char *name; /* of a built-in workload or a shipped program; else null */
    char *trace_path; /* null but for a trace */
    program_source program;
    unsigned version;
    bool gives_free_hints;
    const gc_setting *table;
    gc_settings values;
    json_t *settings; /* as in the record */
} workload_choice;

bool collector_choose(const char *text, collector_choice *choice, gc_error *error);
void collector_choice_free(collector_choice *choice);

/* The name of a built-in workload or shipped trace wins over a file; a path that exists is taken whole;
 * otherwise settings begin at the last ':' that "key=" follows. */
bool workload_choose(const char *text, workload_choice *choice, gc_error *error);
/* The same, with the terms that a program of the user's is run on. What they point to must last. */
bool workload_choose_with(const char *text, const program_terms *terms, workload_choice *choice,
                          gc_error *error);
void workload_choice_free(workload_choice *choice);

/* A name taken apart, with its settings not yet read. */
typedef struct choice_outline {
    const char *owner; /* what messages call it */
    const gc_setting *table;
    const char *settings; /* within the name, after the colon; or null */
} choice_outline;

bool collector_outline(const char *text, choice_outline *outline, gc_error *error);
bool workload_outline(const char *text, choice_outline *outline, gc_error *error);

/* Whether settings, or one value, have a range or a list. Only bench/sweep reads those. Null has none. */
bool choice_is_sweep(const char *settings);

/* Of a name in a record: how much of it stands before the settings. It looks at no file. */
size_t choice_stem_length(const char *named);

/* As strverscmp, but settings' numbers go by their value: 512K before 2M, and 0.25 before 0.5. */
int choice_name_order(const char *a, const char *b);

/* Splits "a:x=1,y=2,b" into "a:x=1,y=2" and "b": an item with '=' and no ':' belongs to the name before it.
 */
text_list choice_split_list(const char *text);

/* Every value, as "key=value,..." that the caller frees, and as a new JSON object. */
char *choice_settings_text(const gc_setting *table, const gc_settings *values);
json_t *choice_settings_json(const gc_setting *table, const gc_settings *values);

#endif
