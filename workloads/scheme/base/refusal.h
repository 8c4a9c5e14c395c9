/* Places in source text, and the way out of the reader, the expander and the compiler. */
#ifndef SCHEME_REFUSAL_H
#define SCHEME_REFUSAL_H

#include <setjmp.h>
#include <stdint.h>

typedef struct site {
    uint32_t file; /* the number of the symbol that spells its path, or NO_FILE */
    uint32_t line;
} site;

/* The built-in library and data have no file. An error in them is blamed on the program's call. */
enum { NO_FILE = 0, MESSAGE_BYTES = 512 };
#define NOWHERE ((site){NO_FILE, 0})

typedef struct refusal {
    jmp_buf jump;
    site where;
    char message[MESSAGE_BYTES];
} refusal;

/* Whoever calls into this folder, syntax/ or compiler/ has set `jump`. */
extern refusal last_refusal;

__attribute__((format(printf, 2, 3))) _Noreturn void refuse(site where, const char *format, ...);

/* Every function that recurses on source text calls refuse_if_deep, which measures from depth_start. */
void depth_start(void);
void refuse_if_deep(site where);

#endif
