#include "workloads/scheme/syntax/expander.h"

#include "workloads/scheme/syntax/syntax_rules.h"

void refuse_form(const datum *form) {
    refuse(form->where, "malformed %s", datum_is_name(form->car) ? form->car->name->text : "call");
}

datum *operands_of(datum *form, ptrdiff_t least, ptrdiff_t most) {
    const ptrdiff_t count = datum_length(form->cdr);
    if (count < least || count > most) refuse_form(form);
    return form->cdr;
}

datum *built_in_name(const char *text, site where) {
    return datum_name(name_alias(name_of(text), built_ins), where);
}

form_expander *expand_head(datum **form, scope *within) {
    while (datum_is_pair(*form) && datum_is_name((*form)->car)) {
        const binding *head = scope_look_up(within, (*form)->car->name);
        if (!head->macro) return head->form;
        *form = macro_expand(head->macro, *form, within);
    }
    return NULL;
}

static node *constant(datum *quoted, site where) {
    return NEW(node, NODE_CONSTANT, where, .datum = datum_without_aliases(quoted));
}

static node *with_expanded(node *self, datum *forms, scope *within) {
    EACH_PAIR(each, forms) node_with(self, expand(each->car, within));
    return self;
}

static node *expand_variable(const datum *form, scope *within) {
    const binding *meaning = scope_look_up(within, form->name);
    if (meaning->global) return NEW(node, NODE_GLOBAL, form->where, .global = meaning->global);
    if (!meaning->variable) refuse(form->where, "%s is syntax, and has no value", form->name->text);
    meaning->variable->uses++;
    return NEW(node, NODE_LOCAL, form->where, .variable = meaning->variable);
}

node *expand(datum *form, scope *within) {
    refuse_if_deep(form->where);
    form_expander *special = expand_head(&form, within);
    if (special) return special(form, within);
    if (datum_is_name(form)) return expand_variable(form, within);
    if (datum_is_empty(form)) refuse(form->where, "() is not an expression; the empty list is '()");
    if (!datum_is_pair(form)) return constant(form, form->where);
    if (datum_length(form) == NOT_A_LIST) refuse(form->where, "a call cannot have a dot");
    return with_expanded(NEW(node, NODE_CALL, form->where), form, within);
}

node *expand_named(datum *form, scope *within, const name *identifier) {
    node *value = expand(form, within);
    if (value->kind == NODE_LAMBDA) value->lambda->name = identifier;
    return value;
}

static node *expand_quote(datum *form, scope *within) {
    (void)within;
    return constant(operands_of(form, 1, 1)->car, form->where);
}

static lambda *expand_clause(datum *formals, datum *body, scope *outer, site where) {
    scope *inner = scope_new(outer);
    lambda *clause = NEW(lambda, NULL);
    datum *rest;
    datum_count(formals, &rest);
    EACH_PAIR(each, formals) APPEND(clause->parameters, scope_add_variable(inner, each->car));
    clause->has_rest = !datum_is_empty(rest);
    if (clause->has_rest) APPEND(clause->parameters, scope_add_variable(inner, rest));
    clause->body = expand_body(body, inner, where);
    return clause;
}

node *expand_lambda(datum *form, scope *within) {
    datum *operands = operands_of(form, 2, ANY_NUMBER);
    return NEW(node, NODE_LAMBDA, form->where,
               .lambda = expand_clause(operands->car, operands->cdr, within, form->where));
}

node *expand_case_lambda(datum *form, scope *within) {
    node *result = NEW(node, NODE_LAMBDA, form->where);
    lambda **link = &result->lambda;
    EACH_PAIR(each, operands_of(form, 1, ANY_NUMBER)) {
        if (datum_length(each->car) < 2) refuse_form(form);
        *link = expand_clause(each->car->car, each->car->cdr, within, each->car->where);
        link = &(*link)->next_clause;
    }
    return result;
}

static node *expand_if(datum *form, scope *within) {
    node *result = with_expanded(NEW(node, NODE_IF, form->where), operands_of(form, 2, 3), within);
    return result->parts.count == 3 ? result : node_with(result, node_immediate(UNSPECIFIED));
}

static node *expand_or(datum *form, scope *within) {
    node *result = with_expanded(NEW(node, NODE_OR, form->where), operands_of(form, 0, ANY_NUMBER), within);
    return result->parts.count ? result : node_immediate(FALSE);
}

static node *expand_set(datum *form, scope *within) {
    datum *operands = operands_of(form, 2, 2);
    if (!datum_is_name(operands->car)) refuse_form(form);
    node *result = expand_variable(operands->car, within);
    *(result->kind == NODE_LOCAL ? &result->variable->is_assigned : &result->global->is_assigned) = true;
    result->kind = result->kind == NODE_LOCAL ? NODE_SET_LOCAL : NODE_SET_GLOBAL;
    return with_expanded(result, operands->cdr, within);
}

static node *expand_spliced(form_expander *special, datum *form, scope *within) {
    node *result = with_expanded(NEW(node, NODE_SEQUENCE, form->where), spliced_forms(special, form), within);
    return result->parts.count ? result : node_immediate(UNSPECIFIED);
}

node *expand_begin(datum *form, scope *within) {
    return expand_spliced(expand_begin, form, within);
}

node *expand_cond_expand(datum *form, scope *within) {
    return expand_spliced(expand_cond_expand, form, within);
}

node *expand_include(datum *form, scope *within) {
    return expand_spliced(expand_include, form, within);
}

/* The first of `operands`, which is a list of names and their values, with a body after it. */
static datum *bindings_of(const datum *form, datum *operands) {
    if (datum_length(operands) < 2 || datum_length(operands->car) == NOT_A_LIST) refuse_form(form);
    EACH_PAIR(each, operands->car)
    if (datum_length(each->car) != 2 || !datum_is_name(each->car->car)) refuse_form(form);
    return operands->car;
}

static node *expand_named_let(datum *form, scope *within) {
    datum *label = form->cdr->car, *operands = form->cdr->cdr, *formals, **link = &formals;
    scope *inner = scope_new(within);
    variable *loop = scope_add_variable(inner, label);
    node *call = node_with(NEW(node, NODE_CALL, form->where), expand_variable(label, inner));
    EACH_PAIR(each, bindings_of(form, operands)) {
        node_with(call, expand(each->car->cdr->car, within));
        link = &(*link = datum_pair(each->car->car, NULL, form->where))->cdr;
    }
    *link = datum_immediate(EMPTY_LIST);
    node *value = NEW(node, NODE_LAMBDA, form->where,
                      .lambda = expand_clause(formals, operands->cdr, inner, form->where));
    value->lambda->name = label->name;
    node *result = NEW(node, NODE_PROCEDURES, form->where);
    node_bind(result, loop, value);
    return node_with(result, call);
}

static node *expand_let(datum *form, scope *within) {
    if (datum_is_name(operands_of(form, 2, ANY_NUMBER)->car)) return expand_named_let(form, within);
    node *result = NEW(node, NODE_LET, form->where);
    scope *inner = scope_new(within);
    EACH_PAIR(each, bindings_of(form, form->cdr)) {
        variable *bound = scope_add_variable(inner, each->car->car);
        node_bind(result, bound, expand_named(each->car->cdr->car, within, bound->name));
    }
    return node_with(result, expand_body(form->cdr->cdr, inner, form->where));
}

node *expand_letrec(datum *form, scope *within) {
    datum *forms, **link = &forms;
    EACH_PAIR(each, bindings_of(form, form->cdr))
    link = &(*link = datum_pair(datum_pair(built_in_name("define", form->where), each->car, each->where),
                                NULL, each->where))
                ->cdr;
    datum *empty = datum_immediate(EMPTY_LIST);
    datum *body = datum_pair(built_in_name("let", form->where),
                             datum_pair(empty, form->cdr->cdr, form->where), form->where);
    *link = datum_pair(body, empty, form->where);
    return expand_body(forms, within, form->where);
}

static node *expand_with_macros(datum *form, scope *inner, scope *defined_in) {
    EACH_PAIR(each, bindings_of(form, form->cdr))
    bind_macro(each->car->car, each->car->cdr->car, inner, defined_in);
    return expand_body(form->cdr->cdr, inner, form->where);
}

static node *expand_let_syntax(datum *form, scope *within) {
    return expand_with_macros(form, scope_new(within), within);
}

static node *expand_letrec_syntax(datum *form, scope *within) {
    scope *inner = scope_new(within);
    return expand_with_macros(form, inner, inner);
}

static node *expand_syntax_error(datum *form, scope *within) {
    (void)within;
    const datum *message = operands_of(form, 1, ANY_NUMBER)->car, *rest = form->cdr->cdr;
    if (message->kind != DATUM_STRING) refuse_form(form);
    const bool has_name = datum_is_pair(rest) && datum_is_name(rest->car);
    refuse(form->where, "%s%s%s", message->text, has_name ? " " : "", has_name ? rest->car->name->text : "");
}

/* Where a form's first operand, a field's name, is among the rest: from 1, or 0 if it is not. */
static intptr_t position_of_field(datum *form) {
    const datum *field = operands_of(form, 1, ANY_NUMBER)->car;
    if (!datum_is_name(field)) refuse(form->where, "expected the name of a field");
    intptr_t position = 1;
    EACH_PAIR(each, form->cdr->cdr) {
        if (datum_is_name(each->car) && each->car->name == field->name) return position;
        position++;
    }
    return 0;
}

static node *expand_position(datum *form, scope *within) {
    (void)within;
    if (!position_of_field(form))
        refuse(form->where, "the record has no field %s", form->cdr->car->name->text);
    return node_immediate(gc_from_int(position_of_field(form)));
}

static node *expand_if_among(datum *form, scope *within) {
    return position_of_field(form) ? expand(form->cdr->car, within) : node_immediate(FALSE);
}

static node *without_sites(node *self) {
    self->where = NOWHERE;
    for (size_t i = 0; i < self->parts.count; i++) without_sites(self->parts.items[i]);
    return self;
}

/* As in a built-in, an error in its operand names the line that called the procedure. */
static node *expand_blaming_caller(datum *form, scope *within) {
    return without_sites(expand(operands_of(form, 1, 1)->car, within));
}

static node *expand_misplaced(datum *form, scope *within) {
    (void)within;
    refuse(form->where, "%s cannot be used here", form->car->name->text);
}

static node *expand_left_out(datum *form, scope *within) {
    (void)within;
    refuse(form->where, "%s is not supported; macros are written with syntax-rules", form->car->name->text);
}

static bool is_use_of(const char *keyword, const datum *form, scope *within) {
    return datum_is_pair(form) && datum_is_name(form->car) && datum_is_pair(form->cdr) &&
           datum_is_empty(form->cdr->cdr) &&
           scope_look_up(within, form->car->name) == scope_find(built_ins, name_of(keyword));
}

static node *call_built_in(const char *text, node *argument, site where) {
    node *callee = NEW(node, NODE_GLOBAL, where, .global = built_in_global(text));
    return node_with(node_with(NEW(node, NODE_CALL, where), callee), argument);
}

/* Null for a template in which nothing is unquoted. */
static node *expand_template(datum *template, size_t depth, scope *within) {
    const site where = template->where;
    refuse_if_deep(where);
    if (template->kind == DATUM_VECTOR) {
        node *elements = expand_template(template->elements, depth, within);
        return elements ? call_built_in("list->vector", elements, where) : NULL;
    }
    if (!datum_is_pair(template)) return NULL;
    size_t rest_depth = depth + is_use_of("quasiquote", template, within);
    const bool unquotes = is_use_of("unquote", template, within);
    if (unquotes || is_use_of("unquote-splicing", template, within)) {
        if (depth == 0)
            return unquotes ? expand(template->cdr->car, within) : expand_misplaced(template, within);
        rest_depth--;
    }
    const bool splices = depth == 0 && is_use_of("unquote-splicing", template->car, within);
    node *first =
        splices ? expand(template->car->cdr->car, within) : expand_template(template->car, depth, within);
    if (splices && datum_is_empty(template->cdr)) return first;
    node *rest = expand_template(template->cdr, rest_depth, within);
    if (!first && !rest) return NULL;
    return node_with(
        call_built_in(splices ? "append" : "cons", first ? first : constant(template->car, where), where),
        rest ? rest : constant(template->cdr, where));
}

static node *expand_quasiquote(datum *form, scope *within) {
    node *result = expand_template(operands_of(form, 1, 1)->car, 0, within);
    return result ? result : expand_quote(form, within);
}

void expander_start(void) {
    static const struct {
        const char *text;
        form_expander *form;
    } forms[] = {
        {"quote", expand_quote},
        {"quasiquote", expand_quasiquote},
        {"lambda", expand_lambda},
        {"case-lambda", expand_case_lambda},
        {"if", expand_if},
        {"or", expand_or},
        {"set!", expand_set},
        {"begin", expand_begin},
        {"cond-expand", expand_cond_expand},
        {"include", expand_include},
        {"include-ci", expand_include},
        {"let", expand_let},
        {"letrec", expand_letrec},
        {"letrec*", expand_letrec},
        {"let-syntax", expand_let_syntax},
        {"letrec-syntax", expand_letrec_syntax},
        {"%blaming-caller", expand_blaming_caller},
        {"%if-among", expand_if_among},
        {"%position", expand_position},
        {"syntax-error", expand_syntax_error},
        {"define", expand_define},
        {"define-syntax", expand_define_syntax},
        {"import", expand_import},
        {"define-library", expand_define_library},
        {"else", expand_misplaced},
        {"=>", expand_misplaced},
        {"...", expand_misplaced},
        {"_", expand_misplaced},
        {"unquote", expand_misplaced},
        {"unquote-splicing", expand_misplaced},
        {"syntax-rules", expand_misplaced},
        {"define-macro", expand_left_out},
        {"syntax-case", expand_left_out},
    };
    names_start();
    scopes_start();
    libraries_start();
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        scope_bind(built_ins, name_of(forms[i].text), NEW(binding, .form = forms[i].form));
}
