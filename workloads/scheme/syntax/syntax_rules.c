#include "workloads/scheme/syntax/syntax_rules.h"

struct macro {
    const name *ellipsis; /* null for the usual one */
    datum *literals, *rules;
    scope *scope;
};

/* What a pattern variable matched. Under an ellipsis, that is one match for each repetition. */
typedef struct match {
    const name *name;
    size_t depth;
    datum *datum;
    struct match **repetitions;
    size_t count;
    const void *family;  /* shared by those that one ellipsis matched together */
    struct match *whole; /* while a template repeats: the match that this is one repetition of */
    struct match *next;
} match;

typedef struct expansion {
    const macro *macro;
    scope *used_in;
    site where;
    LIST_OF(name *) aliases;
} expansion;

static bool is_literal(const macro *self, const datum *pattern) {
    EACH_PAIR(each, self->literals)
    if (each->car->name == pattern->name) return true;
    return false;
}

static bool is_ellipsis(const macro *self, const datum *form) {
    if (!datum_is_name(form)) return false;
    return (self->ellipsis ? form->name == self->ellipsis : name_is(form->name, "...")) &&
           !is_literal(self, form);
}

static bool starts_with_ellipsis(const macro *self, const datum *list) {
    return datum_is_pair(list) && is_ellipsis(self, list->car);
}

static match *find(match *matches, const name *identifier) {
    while (matches && matches->name != identifier) matches = matches->next;
    return matches;
}

/* Adds an empty match for each variable of a pattern, which it checks. */
static match *variables_of(const macro *self, datum *pattern, size_t depth, match *found) {
    refuse_if_deep(pattern->where);
    datum *end;
    datum_count(pattern, &end);
    bool has_repeated = false;
    EACH_PAIR(each, pattern) {
        const bool repeats = starts_with_ellipsis(self, each->cdr);
        if (repeats && has_repeated) refuse(pattern->where, "a list in a pattern may have only one ellipsis");
        found = variables_of(self, each->car, depth + repeats, found);
        if (repeats) each = each->cdr;
        has_repeated |= repeats;
    }
    if (end->kind == DATUM_VECTOR) return variables_of(self, end->elements, depth, found);
    if (!datum_is_name(end) || is_literal(self, end) || name_is(end->name, "_")) return found;
    if (is_ellipsis(self, end)) refuse(end->where, "an ellipsis in a pattern must follow something");
    if (find(found, end->name)) refuse(end->where, "%s is in the pattern twice", end->name->text);
    return NEW(match, end->name, depth, .next = found);
}

const macro *macro_new(datum *specification, scope *defined_in) {
    macro *self = NEW(macro, .scope = defined_in);
    datum *rest = specification->cdr;
    if (datum_is_pair(rest) && datum_is_name(rest->car)) {
        self->ellipsis = rest->car->name;
        rest = rest->cdr;
    }
    if (datum_length(rest) < 1 || datum_length(rest->car) == NOT_A_LIST)
        refuse(specification->where, "syntax-rules needs a list of literals, and then rules");
    self->literals = rest->car;
    self->rules = rest->cdr;
    EACH_PAIR(each, self->literals)
    if (!datum_is_name(each->car)) refuse(specification->where, "the literals of syntax-rules must be names");
    EACH_PAIR(each, self->rules) {
        if (datum_length(each->car) != 2 || !datum_is_pair(each->car->car))
            refuse(each->where, "a rule is a pattern in parentheses, and a template");
        variables_of(self, each->car->car->cdr, 0, NULL);
    }
    return self;
}

static bool matches(expansion *self, datum *pattern, datum *form, match **found);

/* `pattern` is a list whose first element repeats. Advances `*form` past the repetitions. */
static bool matches_repeated(expansion *self, datum *pattern, datum **form, match **found) {
    datum *end;
    const size_t available = datum_count(*form, &end), needed = datum_count(pattern->cdr->cdr, &end);
    if (available < needed) return false;
    const size_t count = available - needed;
    match *const before = *found;
    *found = variables_of(self->macro, pattern->car, 1, before);
    for (match *each = *found; each != before; each = each->next) {
        each->repetitions = NEW_ARRAY(match *, count);
        each->count = count;
        each->family = *found;
    }
    for (size_t i = 0; i < count; i++, *form = (*form)->cdr) {
        match *inner = NULL;
        if (!matches(self, pattern->car, (*form)->car, &inner)) return false;
        for (match *each = *found; each != before; each = each->next)
            each->repetitions[i] = find(inner, each->name);
    }
    return true;
}

static bool matches(expansion *self, datum *pattern, datum *form, match **found) {
    refuse_if_deep(self->where);
    for (; datum_is_pair(pattern); pattern = pattern->cdr) {
        if (starts_with_ellipsis(self->macro, pattern->cdr)) {
            if (!matches_repeated(self, pattern, &form, found)) return false;
            pattern = pattern->cdr;
        } else {
            if (!datum_is_pair(form) || !matches(self, pattern->car, form->car, found)) return false;
            form = form->cdr;
        }
    }
    if (pattern->kind == DATUM_VECTOR)
        return form->kind == DATUM_VECTOR && matches(self, pattern->elements, form->elements, found);
    if (!datum_is_name(pattern)) return datum_atoms_equal(pattern, form);
    if (is_literal(self->macro, pattern))
        return datum_is_name(form) &&
               same_meaning(self->macro->scope, pattern->name, self->used_in, form->name);
    if (!name_is(pattern->name, "_")) *found = NEW(match, pattern->name, .datum = form, .next = *found);
    return true;
}

static datum *fill_name(expansion *self, name *identifier, match *found) {
    const match *matched = find(found, identifier);
    if (matched && matched->depth > 0)
        refuse(self->where, "%s needs an ellipsis in the template", identifier->text);
    if (matched) return matched->datum;
    size_t i = 0;
    while (i < self->aliases.count && self->aliases.items[i]->original != identifier) i++;
    if (i == self->aliases.count) APPEND(self->aliases, name_alias(identifier, self->macro->scope));
    return datum_name(self->aliases.items[i], self->where);
}

typedef LIST_OF(match *) match_list;

static void add_once(match_list *list, match *added) {
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i]->name == added->name) return;
    APPEND(*list, added);
}

/* Adds the matches that must step along with an ellipsis after `template`: those that are deeper than the
 * ellipses between it and them. With `restarts`, one that an outer ellipsis steps through begins again. */
static void find_stepping(expansion *self, datum *template, size_t depth, match *found, bool restarts,
                          match_list *stepping) {
    refuse_if_deep(self->where);
    datum *end;
    datum_count(template, &end);
    EACH_PAIR(each, template) {
        size_t inner = depth;
        datum *element = each->car;
        for (; starts_with_ellipsis(self->macro, each->cdr); each = each->cdr) inner++;
        find_stepping(self, element, inner, found, restarts, stepping);
    }
    if (end->kind == DATUM_VECTOR) find_stepping(self, end->elements, depth, found, restarts, stepping);
    match *matched = datum_is_name(end) ? find(found, end->name) : NULL;
    while (restarts && matched && matched->depth <= depth) matched = matched->whole;
    if (matched && matched->depth > depth) add_once(stepping, matched);
}

static match_list stepping_with(expansion *self, datum *template, size_t depth, match *found) {
    match_list stepping = {0};
    find_stepping(self, template, depth, found, false, &stepping);
    if (!stepping.count) find_stepping(self, template, depth, found, true, &stepping);
    if (!stepping.count) refuse(self->where, "an ellipsis in the template follows nothing that repeats");
    const match *first = stepping.items[0];
    for (size_t i = 1; i < stepping.count; i++)
        if (stepping.items[i]->count != first->count)
            refuse(self->where, "%s and %s repeat different numbers of times", first->name->text,
                   stepping.items[i]->name->text);
    /* So that, from ((a b ...) ...), the template ((a b) ... ...) pairs each b with its own a. */
    for (match *each = found; each; each = each->next)
        if (each->family == first->family && each->depth < first->depth) add_once(&stepping, each);
    return stepping;
}

static datum *fill(expansion *self, datum *template, match *found, bool is_escaped);

static datum **fill_repeated(expansion *self, datum *template, size_t ellipses, match *found, datum **link) {
    refuse_if_deep(self->where);
    const match_list stepping = stepping_with(self, template, ellipses - 1, found);
    for (size_t i = 0; i < stepping.items[0]->count; i++) {
        match *inner = found;
        for (size_t j = 0; j < stepping.count; j++) {
            match *step = NEW_ARRAY(match, 1);
            *step = *stepping.items[j]->repetitions[i];
            step->whole = stepping.items[j];
            step->next = inner;
            inner = step;
        }
        if (ellipses > 1)
            link = fill_repeated(self, template, ellipses - 1, inner, link);
        else
            link = &(*link = datum_pair(fill(self, template, inner, false), NULL, self->where))->cdr;
    }
    return link;
}

static datum *fill(expansion *self, datum *template, match *found, bool is_escaped) {
    refuse_if_deep(self->where);
    if (datum_is_name(template)) return fill_name(self, template->name, found);
    if (template->kind == DATUM_VECTOR)
        return NEW(datum, DATUM_VECTOR, true, self->where,
                   .elements = fill(self, template->elements, found, is_escaped));
    if (!datum_is_pair(template)) return template;
    datum *end, *result, **link = &result;
    if (datum_count(template, &end) == 2 && !is_escaped && starts_with_ellipsis(self->macro, template))
        return fill(self, template->cdr->car, found, true);
    EACH_PAIR(each, template) {
        datum *element = each->car;
        size_t ellipses = 0;
        for (; !is_escaped && starts_with_ellipsis(self->macro, each->cdr); each = each->cdr) ellipses++;
        if (ellipses)
            link = fill_repeated(self, element, ellipses, found, link);
        else
            link = &(*link = datum_pair(fill(self, element, found, is_escaped), NULL, self->where))->cdr;
    }
    *link = fill(self, end, found, is_escaped);
    return result;
}

datum *macro_expand(const macro *self, datum *form, scope *used_in) {
    expansion state = {self, used_in, form->where};
    lasting.blamed = form->where;
    EACH_PAIR(rule, self->rules) {
        match *found = NULL;
        if (matches(&state, rule->car->car->cdr, form->cdr, &found))
            return fill(&state, rule->car->cdr->car, found, false);
    }
    refuse(form->where, "no rule of %s matches this use of it", form->car->name->text);
}
