/* From source text to bytecode. It uses no collected heap, so one build serves every collector. Any of these
 * calls may refuse. */
#ifndef SCHEME_COMPILER_H
#define SCHEME_COMPILER_H

#include "workloads/scheme/compiler/bytecode.h"
#include "workloads/scheme/syntax/datum.h"

typedef struct compiled_code {
    LIST_OF(static_slot) statics;
    size_t largest_frame;
} compiled_code;

/* All that has been compiled so far. */
extern compiled_code compiled;

/* Each table ends with an entry that has no name, and the list of them with a null. */
void compiler_start(const primitive *const *tables);
/* These give a static slot. The first holds a procedure that runs the forms in the program's scope. */
uint32_t compile_program(datum *forms);
uint32_t compile_built_in(const char *text);
/* The static slot that a global takes its first value from; 0 if it has none. */
uint32_t compile_inherited(const struct global *heir);

const name *global_name(const struct global *self);

#endif
