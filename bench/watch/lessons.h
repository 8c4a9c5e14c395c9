/* The bundled lessons. Each is a small trace in lessons/, and the collectors that make its point. */
#ifndef BENCH_WATCH_LESSONS_H
#define BENCH_WATCH_LESSONS_H

#include <gclab/error.h>

typedef struct lesson {
    const char *name, *collectors, *title, *introduction;
} lesson;

/* Null for an unknown name. */
const lesson *lesson_find(const char *name, gc_error *error);
/* The caller frees it. */
char *lesson_trace_path(const lesson *chosen);

#endif
