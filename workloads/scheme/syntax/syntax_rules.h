#ifndef SCHEME_SYNTAX_RULES_H
#define SCHEME_SYNTAX_RULES_H

#include "workloads/scheme/syntax/scopes.h"

typedef struct macro macro;

/* From a whole (syntax-rules ...) form. */
const macro *macro_new(datum *specification, scope *defined_in);
datum *macro_expand(const macro *self, datum *form, scope *used_in);

#endif
