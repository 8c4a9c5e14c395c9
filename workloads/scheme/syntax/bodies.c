/* Definitions, in a body or at the top level. All of a body's are found before any value is expanded. */
#include "workloads/scheme/syntax/expander.h"

#include "workloads/scheme/syntax/syntax_rules.h"

/* A definition or an expression. */
typedef struct item {
    datum *form;
    variable *variable;
    global *global;
    node *value;
    bool redefines;
    bool is_procedure;
    bool is_used_early; /* by code that is made before it is */
} item;

typedef LIST_OF(item) item_list;

node *expand_define(datum *form, scope *within) {
    (void)within;
    refuse(form->where, "a definition cannot stand where an expression is due");
}

node *expand_define_syntax(datum *form, scope *within) {
    refuse(form->where, "define-syntax cannot stand inside an expression%s",
           within->outer ? "" : " at the top level");
}

static definition parse_definition(datum *form) {
    const site where = form->where;
    datum *target = operands_of(form, 1, ANY_NUMBER)->car, *rest = form->cdr->cdr;
    for (; datum_is_pair(target); target = target->car) {
        datum *procedure =
            datum_pair(built_in_name("lambda", where), datum_pair(target->cdr, rest, where), where);
        if (datum_is_empty(rest)) refuse_form(form);
        rest = datum_pair(procedure, datum_immediate(EMPTY_LIST), where);
    }
    if (!datum_is_name(target) || datum_length(rest) > 1) refuse_form(form);
    return (definition){target, datum_is_pair(rest) ? rest->car : datum_immediate(UNSPECIFIED)};
}

void bind_macro(datum *identifier, datum *specification, scope *bound_in, scope *defined_in) {
    if (!datum_is_name(identifier)) refuse(identifier->where, "expected the name of a macro");
    expand_head(&specification, defined_in);
    binding *meaning = datum_is_name(specification) ? scope_look_up(defined_in, specification->name) : NULL;
    if (datum_is_pair(specification) && datum_is_name(specification->car) &&
        scope_look_up(defined_in, specification->car->name) == scope_find(built_ins, name_of("syntax-rules")))
        meaning = NEW(binding, .macro = macro_new(specification, defined_in));
    if (!meaning || meaning->variable || meaning->global)
        refuse(identifier->where, "a macro must be defined with syntax-rules");
    scope_bind(bound_in, identifier->name, meaning);
}

static item declare(datum *form, scope *within) {
    const definition parsed = parse_definition(form);
    item declared = {parsed.value};
    if (!within->outer) {
        declared.global = scope_global(within, parsed.name->name);
        declared.global->definitions++;
        return declared;
    }
    const binding *earlier = scope_find(within, parsed.name->name);
    declared.redefines = earlier && earlier->variable;
    declared.variable = declared.redefines ? earlier->variable : scope_add_variable(within, parsed.name);
    declared.variable->is_assigned |= declared.redefines;
    return declared;
}

static void scan(datum *form, scope *within, item_list *found) {
    refuse_if_deep(form->where);
    form_expander *special = expand_head(&form, within);
    datum *spliced = spliced_forms(special, form);
    if (spliced) {
        EACH_PAIR(each, spliced) scan(each->car, within, found);
    } else if (special == expand_define) {
        APPEND(*found, declare(form, within));
    } else if (special == expand_define_syntax) {
        datum *operands = operands_of(form, 2, 2);
        bind_macro(operands->car, operands->cdr->car, within, within);
    } else if (special == expand_import && !within->outer) {
        APPEND(*found, (item){form, .value = import_libraries(form, within)});
    } else if (special == expand_define_library && !within->outer) {
        define_library(form);
    } else {
        APPEND(*found, (item){form});
    }
}

static node *assignment(const item *self) {
    return node_with(NEW(node, NODE_SET_LOCAL, self->form->where, .variable = self->variable), self->value);
}

/* Procedures that are defined one after another are made together, so they need no box to call each other. */
static void expand_values(item_list *body, scope *within) {
    for (size_t i = 0; i < body->count; i++) {
        item *each = &body->items[i];
        if (!each->variable || each->redefines) continue;
        form_expander *special = expand_head(&each->form, within);
        each->is_procedure = special == expand_lambda || special == expand_case_lambda;
    }
    for (size_t i = 0; i < body->count; i++) {
        item *each = &body->items[i];
        if (i == 0 || !each[-1].is_procedure)
            for (size_t j = i; j < body->count && body->items[j].variable && body->items[j].is_procedure; j++)
                body->items[j].is_used_early = body->items[j].variable->uses > 0;
        each->value = each->variable ? expand_named(each->form, within, each->variable->name)
                                     : expand(each->form, within);
        if (each->variable && !each->is_procedure && !each->redefines)
            each->is_used_early = each->variable->uses > 0;
    }
}

/* Nests the items, from the first. `open` is the innermost node, which still lacks its last part. */
static node *nest(const item_list *body, site where) {
    node *const outermost = NEW(node, NODE_LET, where), *open = outermost;
    for (size_t i = 0; i < body->count; i++) {
        if (!body->items[i].is_used_early) continue;
        body->items[i].variable->is_assigned = true;
        node_bind(outermost, body->items[i].variable, node_immediate(gc_null()));
    }
    for (size_t i = 0, end; i < body->count; i = end) {
        for (end = i + 1; end < body->count && body->items[i].is_procedure && body->items[end].is_procedure;)
            end++;
        node *binder = NEW(node, body->items[i].is_procedure ? NODE_PROCEDURES : NODE_LET, where);
        for (const item *each = &body->items[i]; each < &body->items[end]; each++)
            if (each->variable && !each->is_used_early && !each->redefines)
                node_bind(binder, each->variable, each->value);
        if (binder->parts.count) open = node_last(node_with(open, binder));
        if (open->kind != NODE_SEQUENCE) open = node_last(node_with(open, NEW(node, NODE_SEQUENCE, where)));
        for (const item *each = &body->items[i]; each < &body->items[end]; each++)
            if (!each->variable)
                node_with(open, each->value);
            else if (each->is_used_early || each->redefines)
                node_with(open, assignment(each));
    }
    if (body->items[body->count - 1].variable) node_with(open, node_immediate(UNSPECIFIED));
    return outermost;
}

node *expand_body(datum *forms, scope *outer, site where) {
    scope *inner = scope_new(outer);
    item_list body = {0};
    EACH_PAIR(each, forms) scan(each->car, inner, &body);
    if (body.count == 0) return node_immediate(UNSPECIFIED);
    expand_values(&body, inner);
    return body.count == 1 && !body.items[0].variable ? body.items[0].value : nest(&body, where);
}

/* A program may use its own `assert`, say, above the definition that hides the built-in macro. */
static void hide_redefined_macros(datum *forms, scope *top) {
    EACH_PAIR(each, forms) {
        if (!datum_is_pair(each->car) || !datum_is_word(each->car->car, "define") ||
            !datum_is_pair(each->car->cdr))
            continue;
        const datum *target = each->car->cdr->car;
        if (datum_is_pair(target)) target = target->car;
        const binding *built_in = datum_is_name(target) ? visible_built_in(target->name) : NULL;
        if (built_in && built_in->macro) scope_global(top, target->name);
    }
}

node *expand_top_level(datum *forms, scope *top) {
    node *all = node_with(NEW(node, NODE_SEQUENCE, forms->where), node_immediate(UNSPECIFIED));
    hide_redefined_macros(forms, top);
    EACH_PAIR(form, forms) {
        item_list found = {0};
        scan(form->car, top, &found);
        for (size_t i = 0; i < found.count; i++) {
            const item *each = &found.items[i];
            if (each->global) {
                each->global->value = expand_named(each->form, top, each->global->name);
                node_with(all,
                          node_with(NEW(node, NODE_SET_GLOBAL, each->form->where, .global = each->global),
                                    each->global->value));
            } else {
                node_with(all, each->value ? each->value : expand(each->form, top));
            }
        }
    }
    return all;
}

void declare_built_ins(datum *forms) {
    EACH_PAIR(each, forms) {
        datum *form = each->car;
        if (datum_is_word(form->car, "define-syntax")) {
            bind_macro(form->cdr->car, form->cdr->cdr->car, built_ins, built_ins);
            continue;
        }
        const definition parsed = parse_definition(form);
        if (datum_is_name(parsed.value))
            scope_bind(built_ins, parsed.name->name, scope_look_up(built_ins, parsed.value->name));
        else
            scope_global(built_ins, parsed.name->name)->source = parsed.value;
    }
}
