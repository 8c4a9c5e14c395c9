/* What names mean. A macro inserts aliases: one that nothing binds means what its original did where the
 * macro was defined (Clinger and Rees, "Macros that work"). */
#ifndef SCHEME_SCOPES_H
#define SCHEME_SCOPES_H

#include "workloads/scheme/syntax/tree.h"

/* The program, each library and the built-ins have a top scope, which has no `outer`. */
typedef struct scope {
    struct scope *outer, *top;
    LIST_OF(const name *) prefixes; /* under which it has imported built-ins */
} scope;

typedef node *form_expander(datum *form, scope *within);

/* One member is set. */
typedef struct binding {
    variable *variable;
    global *global;
    const struct macro *macro;
    form_expander *form;
} binding;

extern scope *built_ins;

void scopes_start(void);
scope *scope_new(scope *outer);
void scope_bind(scope *self, name *identifier, binding *meaning);
/* In this scope alone; or null. */
binding *scope_find(const scope *self, const name *identifier);
/* Never null: a name that is bound nowhere is a global that has no definition yet. */
binding *scope_look_up(scope *self, name *identifier);
/* Null if there is none that programs may see. */
binding *visible_built_in(const name *identifier);
variable *scope_add_variable(scope *self, const datum *identifier);
/* The top scope's own global of that name, which hides any macro or import. */
global *scope_global(scope *top, name *identifier);
global *built_in_global(const char *text);
bool same_meaning(scope *a_scope, name *a, scope *b_scope, name *b);

#endif
