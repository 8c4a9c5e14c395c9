/* Turns data into the core language: expressions.c, bodies.c for definitions, and libraries.c. */
#ifndef SCHEME_EXPANDER_H
#define SCHEME_EXPANDER_H

#include "workloads/scheme/syntax/scopes.h"

void expander_start(void);
node *expand(datum *form, scope *within);
/* A list of forms, of which the last gives the value. */
node *expand_top_level(datum *forms, scope *top);
/* Takes the built-in library's macros, and notes where its definitions are. */
void declare_built_ins(datum *forms);

/* The rest is for the expander's own files. */

enum { ANY_NUMBER = INT32_MAX };

typedef struct definition {
    datum *name, *value;
} definition;

/* The operands of a form, which must have from `least` to `most`. */
datum *operands_of(datum *form, ptrdiff_t least, ptrdiff_t most);
_Noreturn void refuse_form(const datum *form);
/* Expands macros until `*form` is no use of one. Returns its special form, or null. */
form_expander *expand_head(datum **form, scope *within);
/* A lambda takes the name. */
node *expand_named(datum *form, scope *within, const name *identifier);
node *expand_body(datum *forms, scope *outer, site where);
datum *built_in_name(const char *text, site where);
void bind_macro(datum *identifier, datum *specification, scope *bound_in, scope *defined_in);

form_expander expand_lambda, expand_case_lambda, expand_begin, expand_define, expand_define_syntax,
    expand_letrec, expand_cond_expand, expand_include, expand_import, expand_define_library;

/* The forms that a begin, a cond-expand or an include stands for; null for any other. */
datum *spliced_forms(form_expander *special, datum *form);
void libraries_start(void);
node *import_libraries(datum *form, scope *top);
void define_library(datum *form);

/* Ends with a null. */
extern const char *const scheme_features[];

#endif
