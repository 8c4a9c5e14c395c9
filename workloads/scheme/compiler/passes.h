/* The compiler's passes, in their order. */
#ifndef SCHEME_PASSES_H
#define SCHEME_PASSES_H

#include "workloads/scheme/compiler/compiler.h"
#include "workloads/scheme/syntax/tree.h"

/* The text of library/, which the build embeds. */
extern const char built_in_library[];
/* The operations that are single instructions. */
extern const primitive inline_primitives[];

/* Whether a global is sure to keep the value that it is defined with. */
bool global_is_constant(const global *self);
/* Expands a built-in's definition when it is first asked for. Null if there is none. */
node *global_value(global *self);
/* A built-in that gets its slot is then compiled too. */
uint32_t global_slot(global *self);
uint32_t add_static(static_slot contents, site where);

/* A copy in which small procedures and primitives are inlined, constants propagated, and loops found. */
node *simplify(node *tree);
void find_free_variables(lambda *first);
const instruction *emit_procedure(lambda *first, site where);

/* One clause, while it is emitted. A jump holds the number of a label. */
typedef struct draft {
    LIST_OF(instruction) code;
    LIST_OF(site) sites;
    LIST_OF(size_t) labels;
} draft;

/* Drops needless jumps, notes dead registers, and joins moves. Jumps are then in bytes. */
void finish_draft(draft *self);

#endif
