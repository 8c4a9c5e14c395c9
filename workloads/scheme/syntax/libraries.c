/* import, define-library, cond-expand and include. */
#include "workloads/scheme/syntax/expander.h"

#include "workloads/scheme/syntax/reader.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

const char *const scheme_features[] = {"r7rs",   "gclab",  "full-unicode", "ieee-float", "srfi-0", "srfi-6",
                                       "srfi-8", "srfi-9", "srfi-23",      "srfi-69",    NULL};

static const char *const built_in_libraries[] = {"scheme/base",
                                                 "scheme/case-lambda",
                                                 "scheme/char",
                                                 "scheme/complex",
                                                 "scheme/cxr",
                                                 "scheme/eval",
                                                 "scheme/file",
                                                 "scheme/inexact",
                                                 "scheme/lazy",
                                                 "scheme/load",
                                                 "scheme/process-context",
                                                 "scheme/r5rs",
                                                 "scheme/read",
                                                 "scheme/repl",
                                                 "scheme/time",
                                                 "scheme/write",
                                                 "scheme/list",
                                                 "scheme/hash-table",
                                                 "scheme/box",
                                                 "scheme/ephemeron",
                                                 "srfi/0",
                                                 "srfi/1",
                                                 "srfi/6",
                                                 "srfi/8",
                                                 "srfi/9",
                                                 "srfi/11",
                                                 "srfi/16",
                                                 "srfi/23",
                                                 "srfi/39",
                                                 "srfi/69",
                                                 "srfi/111",
                                                 "srfi/124",
                                                 "srfi/125",
                                                 "rnrs/hashtables",
                                                 "gclab",
                                                 NULL};

typedef struct export {
    name *name;
    binding *meaning;
}
export;

typedef struct export_set {
    LIST_OF(export) named;
    const name *prefix; /* if it has all the built-ins as well: under this */
} export_set;

typedef struct library {
    const name *path; /* as scheme/base */
    datum *form;
    bool is_being_expanded, is_expanded;
    export_set exports;
    struct library *next;
} library;

static library *libraries;

void libraries_start(void) {
    libraries = NULL;
}

node *expand_import(datum *form, scope *within) {
    (void)within;
    refuse(form->where, "import belongs at the top level");
}

node *expand_define_library(datum *form, scope *within) {
    (void)within;
    refuse(form->where, "define-library belongs at the top level");
}

static bool is_listed(const char *const *list, const name *word) {
    while (*list && !name_is(word, *list)) list++;
    return *list != NULL;
}

static name *joined(const char *first, int first_length, const char *second, const char *third, site where) {
    char text[PATH_MAX];
    if (snprintf(text, sizeof text, "%.*s%s%s", first_length, first, second, third) >= PATH_MAX)
        refuse(where, "the name is too long");
    return name_of(text);
}

/* A file's name counts from the folder of the file that gives it. */
static const char *path_beside(site where, const char *path, const char *suffix) {
    const char *giver = name_numbered(where.file)->text, *slash = strrchr(giver, '/');
    return joined(giver, slash && path[0] != '/' ? (int)(slash + 1 - giver) : 0, path, suffix, where)->text;
}

static const name *library_path(datum *parts) {
    if (datum_length(parts) < 1) refuse(parts->where, "expected the name of a library");
    const name *path = name_of("");
    EACH_PAIR(each, parts) {
        char digits[NUMBER_TEXT_BYTES];
        if (datum_is_int(each->car))
            number_format(number_ratio(gc_to_int(each->car->value), 1), 10, digits);
        else if (!datum_is_name(each->car))
            refuse(parts->where, "a library's name has only names and integers");
        path = joined(path->text, (int)path->length, path->length ? "/" : "",
                      datum_is_name(each->car) ? each->car->name->text : digits, parts->where);
    }
    return path;
}

static library *library_at(const name *path) {
    library *each = libraries;
    while (each && each->path != path) each = each->next;
    return each;
}

static bool library_exists(datum *parts) {
    const name *path = library_path(parts);
    return library_at(path) || is_listed(built_in_libraries, path) ||
           access(path_beside(parts->where, path->text, ".sld"), R_OK) == 0;
}

static bool is_met(datum *requirement) {
    refuse_if_deep(requirement->where);
    if (datum_is_name(requirement))
        return name_is(requirement->name, "else") || is_listed(scheme_features, requirement->name);
    if (!datum_is_pair(requirement)) refuse(requirement->where, "expected the name of a feature");
    if (datum_is_word(requirement->car, "not")) return !is_met(operands_of(requirement, 1, 1)->car);
    if (datum_is_word(requirement->car, "library"))
        return library_exists(operands_of(requirement, 1, 1)->car);
    const bool needs_all = datum_is_word(requirement->car, "and");
    if (!needs_all && !datum_is_word(requirement->car, "or"))
        refuse(requirement->where, "expected and, or, not or library");
    EACH_PAIR(each, operands_of(requirement, 0, ANY_NUMBER))
    if (is_met(each->car) != needs_all) return !needs_all;
    return needs_all;
}

static datum *chosen_forms(datum *form) {
    EACH_PAIR(clause, operands_of(form, 0, ANY_NUMBER)) {
        if (datum_length(clause->car) < 1) refuse_form(form);
        if (is_met(clause->car->car)) return clause->car->cdr;
    }
    return datum_immediate(EMPTY_LIST);
}

static datum *included_forms(datum *form) {
    datum *all = datum_immediate(EMPTY_LIST), **link = &all;
    EACH_PAIR(each, operands_of(form, 1, ANY_NUMBER)) {
        if (each->car->kind != DATUM_STRING) refuse_form(form);
        *link = read_file(path_beside(form->where, each->car->text, ""),
                          datum_is_word(form->car, "include-ci"), form->where);
        while (datum_is_pair(*link)) link = &(*link)->cdr;
    }
    return all;
}

datum *spliced_forms(form_expander *special, datum *form) {
    if (special == expand_begin) return operands_of(form, 0, ANY_NUMBER);
    if (special == expand_cond_expand) return chosen_forms(form);
    return special == expand_include ? included_forms(form) : NULL;
}

void define_library(datum *form) {
    libraries = NEW(library, library_path(operands_of(form, 1, ANY_NUMBER)->car), datum_without_aliases(form),
                    .next = libraries);
}

typedef LIST_OF(datum *) datum_list;

static void expand_declarations(datum *declarations, scope *top, datum_list *exported, node *code) {
    refuse_if_deep(declarations->where);
    EACH_PAIR(each, declarations) {
        datum *form = each->car;
        if (datum_length(form) < 1) refuse(each->where, "expected a declaration of the library");
        if (datum_is_word(form->car, "export")) {
            EACH_PAIR(specification, form->cdr) APPEND(*exported, specification->car);
        } else if (datum_is_word(form->car, "cond-expand")) {
            expand_declarations(chosen_forms(form), top, exported, code);
        } else if (datum_is_word(form->car, "include-library-declarations")) {
            expand_declarations(included_forms(form), top, exported, code);
        } else {
            node_with(code, expand_top_level(datum_is_word(form->car, "begin")
                                                 ? form->cdr
                                                 : datum_pair(form, datum_immediate(EMPTY_LIST), form->where),
                                             top));
        }
    }
}

static bool is_list_of_names(datum *list, ptrdiff_t length) {
    if (datum_length(list) != length) return false;
    EACH_PAIR(each, list)
    if (!datum_is_name(each->car)) return false;
    return true;
}

static void expand_library(library *self, node *code) {
    scope *top = scope_new(NULL);
    datum_list exported = {0};
    self->is_being_expanded = true;
    expand_declarations(self->form->cdr->cdr, top, &exported, code);
    for (size_t i = 0; i < exported.count; i++) {
        datum *inside = exported.items[i], *outside = inside;
        if (is_list_of_names(inside, 3) && datum_is_word(inside->car, "rename")) {
            outside = inside->cdr->cdr->car;
            inside = inside->cdr->car;
        }
        if (!datum_is_name(inside)) refuse(inside->where, "malformed export");
        binding *meaning = scope_look_up(top, inside->name);
        const global *value = meaning->global;
        if (value && !value->definitions && !value->inherited && !value->is_built_in)
            refuse(inside->where, "%s is exported, and not defined", inside->name->text);
        APPEND(self->exports.named, (export){outside->name, meaning});
    }
    self->is_expanded = true;
}

/* A library's code is added to `code` when it is first imported. */
static export_set exports_of_library(datum *parts, node *code) {
    const name *path = library_path(parts);
    if (!library_at(path) && is_listed(built_in_libraries, path)) return (export_set){.prefix = name_of("")};
    if (!library_at(path) && library_exists(parts))
        EACH_PAIR(each, read_file(path_beside(parts->where, path->text, ".sld"), false, parts->where))
    if (datum_is_pair(each->car) && datum_is_word(each->car->car, "define-library"))
        define_library(each->car);
    library *found = library_at(path);
    if (!found) refuse(parts->where, "there is no library %s", path->text);
    if (found->is_being_expanded && !found->is_expanded)
        refuse(parts->where, "the library %s imports itself", path->text);
    if (!found->is_expanded) expand_library(found, code);
    return found->exports;
}

static export exported_as(const export_set *set, const datum *identifier) {
    if (!datum_is_name(identifier)) refuse(identifier->where, "expected a name to import");
    for (size_t i = 0; i < set->named.count; i++)
        if (set->named.items[i].name == identifier->name) return set->named.items[i];
    const bool has_prefix =
        set->prefix && strncmp(identifier->name->text, set->prefix->text, set->prefix->length) == 0;
    binding *meaning =
        has_prefix ? visible_built_in(name_of(identifier->name->text + set->prefix->length)) : NULL;
    if (!meaning) refuse(identifier->where, "the library has no %s", identifier->name->text);
    return (export){identifier->name, meaning};
}

static bool mentions(datum *list, const name *identifier) {
    EACH_PAIR(each, list) {
        const datum *first = datum_is_pair(each->car) ? each->car->car : each->car;
        if (datum_is_name(first) && first->name == identifier) return true;
    }
    return false;
}

static export_set exports_of(datum *form, node *code) {
    refuse_if_deep(form->where);
    if (datum_length(form) < 2 || !datum_is_pair(form->cdr->car)) return exports_of_library(form, code);
    const export_set inner = exports_of(form->cdr->car, code);
    datum *operands = form->cdr->cdr;
    export_set result = {0};
    if (datum_is_word(form->car, "only")) {
        EACH_PAIR(each, operands) APPEND(result.named, exported_as(&inner, each->car));
        return result;
    }
    const char *prefix = "";
    if (datum_is_word(form->car, "prefix") && is_list_of_names(operands, 1)) {
        prefix = operands->car->name->text;
        operands = operands->cdr;
    } else if (datum_is_word(form->car, "rename")) {
        EACH_PAIR(each, operands) {
            if (!is_list_of_names(each->car, 2)) refuse_form(form);
            APPEND(result.named,
                   (export){each->car->cdr->car->name, exported_as(&inner, each->car->car).meaning});
        }
    } else if (!datum_is_word(form->car, "except")) {
        refuse_form(form);
    }
    if (inner.prefix) result.prefix = joined("", 0, prefix, inner.prefix->text, form->where);
    for (size_t i = 0; i < inner.named.count; i++) {
        const export *each = &inner.named.items[i];
        if (!mentions(operands, each->name))
            APPEND(result.named,
                   (export){joined("", 0, prefix, each->name->text, form->where), each->meaning});
    }
    return result;
}

node *import_libraries(datum *form, scope *top) {
    node *code = node_with(NEW(node, NODE_SEQUENCE, form->where), node_immediate(UNSPECIFIED));
    EACH_PAIR(each, datum_without_aliases(operands_of(form, 0, ANY_NUMBER))) {
        const export_set set = exports_of(each->car, code);
        if (set.prefix && set.prefix->length) APPEND(top->prefixes, set.prefix);
        for (size_t i = 0; i < set.named.count; i++) {
            const export *imported = &set.named.items[i];
            scope_bind(top, imported->name, imported->meaning);
            /* The importer gets a global of its own, so that setting it does not change the built-ins. */
            if (imported->meaning->global && imported->meaning->global->is_built_in)
                scope_global(top, imported->name);
        }
    }
    return code;
}
