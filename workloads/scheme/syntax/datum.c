#include "workloads/scheme/syntax/datum.h"

#include <string.h>

datum *datum_immediate(gc_value value) {
    return NEW(datum, DATUM_IMMEDIATE, .value = value);
}

datum *datum_name(name *identifier, site where) {
    return NEW(datum, DATUM_NAME, .where = where, .name = identifier);
}

datum *datum_pair(datum *car, datum *cdr, site where) {
    return NEW(datum, DATUM_PAIR, true, where, .car = car, .cdr = cdr);
}

bool datum_is_word(const datum *self, const char *text) {
    return datum_is_name(self) && name_is(self->name, text);
}

size_t datum_count(datum *list, datum **end) {
    size_t count = 0;
    for (const datum *seen = NULL; datum_is_pair(list); list = list->cdr, count++) {
        if (list == seen) refuse(list->where, "a circular list is not code");
        if ((count & (count - 1)) == 0) seen = list;
    }
    *end = list;
    return count;
}

ptrdiff_t datum_length(datum *list) {
    datum *end;
    const size_t count = datum_count(list, &end);
    return datum_is_empty(end) ? (ptrdiff_t)count : NOT_A_LIST;
}

datum *datum_without_aliases(datum *self) {
    refuse_if_deep(self->where);
    datum *result, **link = &result;
    for (; datum_is_pair(self) && self->is_from_macro; self = self->cdr, link = &(*link)->cdr)
        *link = NEW(datum, DATUM_PAIR, .where = self->where, .car = datum_without_aliases(self->car));
    if (datum_is_name(self) && self->name->original)
        self = datum_name(name_unaliased(self->name), self->where);
    else if (self->kind == DATUM_VECTOR && self->is_from_macro)
        self =
            NEW(datum, DATUM_VECTOR, .where = self->where, .elements = datum_without_aliases(self->elements));
    *link = self;
    return result;
}

bool datum_atoms_equal(const datum *a, const datum *b) {
    if (a->kind != b->kind) return false;
    switch (a->kind) {
    case DATUM_IMMEDIATE:
        return is(a->value, b->value);
    case DATUM_STRING:
        return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
    case DATUM_NUMBER:
        return a->number->kind == b->number->kind && a->number->kind <= NUMBER_FLOAT &&
               number_compare(*a->number, *b->number) == ORDER_EQUAL;
    case DATUM_BYTES:
        for (a = a->elements, b = b->elements; datum_is_pair(a) && datum_is_pair(b); a = a->cdr, b = b->cdr)
            if (!is(a->car->value, b->car->value)) return false;
        return a->kind == b->kind;
    default:
        return false;
    }
}
